#include "core/state/registry.h"

#include <mutex>

namespace likwid_auto::core {
namespace {

/// Markers that overlap at will could make a tree of any size. Past this, a site's further contexts have no parent.
constexpr std::uint32_t max_contexts_of_one_site = 1024;

const Context* find_ancestor(const Context* from, const Site* site) noexcept {
    const Context* outermost = nullptr;
    for (; from != nullptr; from = from->parent) {
        if (from->site == site) outermost = from;
    }
    return outermost;
}

auto is_current(RegionKind kind) noexcept {
    return [kind](const Site& site) { return site.kind == kind && site.current(); };
}

}  // namespace

CodeAddress Registry::locate(const Module* module, const void* address) noexcept {
    if (module == nullptr) return {0, word(address)};
    std::uint32_t* number = module_numbers_.find({word(module)});
    if (number == nullptr) number = module_numbers_.insert({word(module)}, create<std::uint32_t>());
    if (number == nullptr) return {0, word(address)};
    if (*number == 0) {
        ModuleEntry entry;
        const auto build_id = module->image.build_id();
        entry.build_id_bytes = static_cast<std::uint32_t>(std::min(build_id.size(), entry.build_id.size()));
        std::copy_n(build_id.begin(), entry.build_id_bytes, entry.build_id.begin());
        entry.start_address = module->image.start();
        *number = record_.append(EntryType::module, entry, module->path).number;
    }
    return {*number, word(address) - module->image.bias()};
}

Site* Registry::add_site(Key key, const SiteEntry& entry, std::string_view text) noexcept {
    if (context_count_ >= max_contexts) return nullptr;
    auto* site = create<Site>();
    const auto appended = site == nullptr ? RecordWriter::Appended{} : record_.append(EntryType::site, entry, text);
    if (appended.number == 0) return nullptr;
    site->number = appended.number;
    site->kind = entry.kind;
    site->text = appended.text;
    site->entry = reinterpret_cast<const SiteEntry*>(appended.text.data()) - 1;
    return sites_.insert(key, site);
}

Site* Registry::find_code_site(RegionKind kind, Key key) noexcept {
    const std::lock_guard lock(mutex_);
    return sites_.find(key, is_current(kind));
}

Site* Registry::code_site(const CodeDescription& description) noexcept {
    // Finding a module takes one of the loader's locks, which must never be taken while we hold ours.
    const Module* module = description.code == nullptr ? nullptr : find_module(description.code);
    std::array<const Module*, max_callers + 1> calling_modules{};
    const std::size_t caller_count = std::min(description.callers.size(), calling_modules.size());
    for (std::size_t i = 0; i < caller_count; ++i) calling_modules[i] = find_module(description.callers[i]);

    const std::lock_guard lock(mutex_);
    if (Site* known = sites_.find(description.key, is_current(description.kind))) return known;
    SiteEntry entry;
    entry.kind = description.kind;
    entry.code = locate(module, description.code);
    entry.is_league = description.is_league;
    entry.kernel = description.kernel == nullptr ? 0 : description.kernel->number;
    entry.split_callers = description.split_callers;
    for (std::size_t i = 0; i < caller_count; ++i)
        entry.callers[i] = locate(calling_modules[i], description.callers[i]);
    Site* site = add_site(description.key, entry, description.location);
    if (site != nullptr) site->module = description.code != nullptr ? module : calling_modules[0];
    return site;
}

Site* Registry::tagged_site(RegionKind kind, std::string_view tag) noexcept {
    const Key key{hash_text(tag), tag.size()};
    const std::lock_guard lock(mutex_);
    Site* known = sites_.find(key, [&](const Site& site) { return site.kind == kind && site.text == tag; });
    SiteEntry entry;
    entry.kind = kind;
    return known != nullptr ? known : add_site(key, entry, tag);
}

const Context* Registry::context(Site* site, const Context* parent, bool in_team) noexcept {
    if (site == nullptr) return nullptr;
    // All recursive calls of a parallel region share one context, however deep they go. A site can also be its own
    // ancestor through a marker that was left open. That is no recursion, so it reuses the ancestor's context.
    const Context* ancestor = site->context_count == 0 ? nullptr : find_ancestor(parent, site);
    const bool recursive = ancestor != nullptr && in_team && site->traits().is_team();
    if (ancestor != nullptr && !recursive && (ancestor->in_team == in_team || site->traits().named_by == NamedBy::tag))
        return ancestor;
    if (recursive) parent = ancestor;

    const std::lock_guard lock(mutex_);
    const auto key = [&] { return Key{word(site) | static_cast<std::uint64_t>(in_team), word(parent)}; };
    if (const Context* known = contexts_.find(key())) return known;
    if (site->context_count >= max_contexts_of_one_site && !recursive) {
        parent = nullptr;
        if (const Context* known = contexts_.find(key())) return known;
    }

    auto* context = context_count_ < max_contexts ? create<Context>() : nullptr;
    if (context == nullptr) return nullptr;
    const ContextEntry entry{{}, site->number, parent == nullptr ? 0 : parent->number, in_team, recursive};
    *context = {record_.append(EntryType::context, entry).number, site, parent, in_team, recursive};
    if (context->number == 0) return nullptr;
    ++site->context_count;
    ++context_count_;
    return contexts_.insert(key(), context);
}

const Construct* Registry::construct(Key key, const ConstructPlace& place, const Context& context,
                                     std::span<const void* const> callers) noexcept {
    const std::lock_guard lock(mutex_);
    if (const Construct* known = constructs_.find(key)) return known;
    auto* construct = construct_count_ < max_constructs ? create<Construct>() : nullptr;
    if (construct == nullptr) return nullptr;
    ConstructEntry entry{{},
                         0,
                         context.number,
                         place.after == nullptr ? 0 : place.after->number,
                         place.kind,
                         place.schedule,
                         place.anchor,
                         place.ends_region};
    if (callers.empty() && place.anchor != Anchor::none) callers = {&place.address, 1};
    for (std::size_t i = 0; i < callers.size() && i < entry.frames.size(); ++i) {
        const Module* module = find_module_without_lock(callers[i]);
        // After a tail call, the return address is in the runtime or in our trampoline, and says nothing.
        if (!is_runtime_or_ours(module)) entry.frames[i] = locate(module, callers[i]);
    }
    const std::string_view location = place.location == nullptr ? "" : place.location;
    *construct = {record_.append(EntryType::construct, entry, location).number, &context};
    if (construct->number == 0) return nullptr;
    ++construct_count_;
    return constructs_.insert(key, construct);
}

}  // namespace likwid_auto::core
