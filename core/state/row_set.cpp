#include "core/state/row_set.h"

namespace likwid_auto::core {
namespace {

RowSet* pop(RowSet*& list) noexcept {
    RowSet* row_set = list;
    list = row_set->next_free;
    return row_set;
}

}  // namespace

RowSet* RowSetPool::make(std::uint32_t number, bool by_creation) noexcept {
    auto* row_set = create<RowSet>();
    if (row_set == nullptr) return nullptr;
    row_set->number = number;
    row_set->by_creation = by_creation;
    row_set->made_before = std::exchange(latest_, row_set);
    return row_set;
}

RowSet** RowSetPool::free_list_of_member(std::uint32_t number) noexcept {
    RowSet** list = free_by_number_.find({number});
    return list != nullptr ? list : free_by_number_.insert({number}, create<RowSet*>());
}

RowSet* RowSetPool::next_by_creation() noexcept { return make(++created_, true); }

RowSet* RowSetPool::for_team_member(std::uint32_t number) noexcept {
    RowSet** list = free_list_of_member(number);
    return list != nullptr && *list != nullptr ? pop(*list) : make(number, false);
}

RowSet* RowSetPool::for_user_thread() noexcept {
    return created_ >= threads_with_own_rows && free_of_users_ != nullptr ? pop(free_of_users_) : next_by_creation();
}

RowSet* RowSetPool::for_runtime_thread() noexcept {
    return free_of_runtimes_ != nullptr ? pop(free_of_runtimes_) : next_by_creation();
}

void RowSetPool::release(RowSet* row_set, bool of_runtime_thread) noexcept {
    if (row_set == nullptr) return;
    RowSet** list = of_runtime_thread ? &free_of_runtimes_ : &free_of_users_;
    if (!row_set->by_creation) list = free_list_of_member(row_set->number);
    if (list == nullptr) return;
    row_set->next_free = *list;
    *list = row_set;
}

}  // namespace likwid_auto::core
