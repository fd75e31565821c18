#include "core/state/row_set.h"

namespace likwid_auto::core {
namespace {

Ledger* pop(Ledger*& list) noexcept {
    Ledger* ledger = list;
    list = ledger->next_free;
    return ledger;
}

Ledger* new_ledger(std::uint32_t number, bool by_creation) noexcept {
    auto* ledger = create<Ledger>();
    if (ledger == nullptr) return nullptr;
    ledger->number = number;
    ledger->by_creation = by_creation;
    return ledger;
}

}  // namespace

Ledger** LedgerPool::free_list_of_member(std::uint32_t number) noexcept {
    Ledger** list = free_by_number_.find({number});
    return list != nullptr ? list : free_by_number_.insert({number}, create<Ledger*>());
}

Ledger* LedgerPool::next_by_creation() noexcept { return new_ledger(++created_, true); }

Ledger* LedgerPool::for_team_member(std::uint32_t number) noexcept {
    Ledger** list = free_list_of_member(number);
    return list != nullptr && *list != nullptr ? pop(*list) : new_ledger(number, false);
}

Ledger* LedgerPool::for_user_thread() noexcept {
    return created_ >= threads_with_own_rows && free_of_users_ != nullptr ? pop(free_of_users_) : next_by_creation();
}

Ledger* LedgerPool::for_runtime_thread() noexcept {
    return free_of_runtimes_ != nullptr ? pop(free_of_runtimes_) : next_by_creation();
}

void LedgerPool::release(Ledger* ledger, bool of_runtime_thread) noexcept {
    if (ledger == nullptr) return;
    Ledger** list = of_runtime_thread ? &free_of_runtimes_ : &free_of_users_;
    if (!ledger->by_creation) list = free_list_of_member(ledger->number);
    if (list == nullptr) return;
    ledger->next_free = *list;
    *list = ledger;
}

}  // namespace likwid_auto::core
