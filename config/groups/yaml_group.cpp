#include <algorithm>

#include "config/groups/arrangement.h"
#include "config/settings/yaml_tree.h"
#include "profile/formula.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using NodeKind = YamlNode::Kind;

/// Continues an inherited list with `own`, from the first entry that `own` also has.
template <typename Item, typename KeyOf>
void continue_list(std::vector<Item>& list, const std::vector<Item>& own, KeyOf key_of) {
    list.erase(std::ranges::find_first_of(list, own, {}, key_of, key_of), list.end());
    list.insert(list.end(), own.begin(), own.end());
}

/// Appends the entries of `more` that the list lacks.
template <typename Item, typename KeyOf>
void extend_list(std::vector<Item>& list, const std::vector<Item>& more, KeyOf key_of) {
    for (const Item& item : more) {
        if (std::ranges::count(list, std::invoke(key_of, item), key_of) == 0) list.push_back(item);
    }
}

class YamlGroupReader {
public:
    using Loader = std::function<GroupDraft(const std::string&)>;

    YamlGroupReader(const Architecture& architecture, const Loader& load_included)
        : architecture_(architecture), load_included_(load_included) {}

    GroupDraft read(const YamlNode& root) {
        check_keys(root, {"description", "help", "include", "events", "define", "metrics", "variants"});
        const YamlNode& variant = choose_variant(entry(root, "variants"));
        draft_.group.description = text_of(entry(root, "description"));
        for (const YamlNode* part : {&root, &variant}) read_includes(entry(*part, "include"));
        for (const YamlNode* part : {&root, &variant}) make_way_for(*part);
        for (const YamlNode* part : {&root, &variant}) read_events(entry(*part, "events"), part == &variant);
        read_optional_events(variant);
        for (const YamlNode* part : {&variant, &root}) read_terms(entry(*part, "define"));
        const std::size_t included = draft_.group.metrics.size();
        for (const YamlNode* part : {&root, &variant}) read_metrics(entry(*part, "metrics"));
        if (draft_.supported) {
            read_columns(entry(variant, "counters"));
            read_order(entry(variant, "order"), included);
        }
        draft_.help = trim(text_of(entry(root, "help")) + "\n" + text_of(entry(variant, "help")));
        return std::move(draft_);
    }

    /// The line of the node that was read last, for error messages.
    [[nodiscard]] int line() const { return line_; }

private:
    void expect(const YamlNode& node, NodeKind kind, std::string_view shape) {
        if (node.line > 0) line_ = node.line;
        if (node.kind != kind && node.kind != NodeKind::nothing) throw InputError(fmt::format("expected {}", shape));
    }

    void check_keys(const YamlNode& map, const std::vector<std::string>& keys) {
        expect(map, NodeKind::map, fmt::format("the keys {}", fmt::join(keys, ", ")));
        for (const YamlNode& child : map.children) {
            line_ = child.line;
            if (std::ranges::count(keys, upper(child.key), upper) == 0) {
                throw InputError(
                    fmt::format("unknown key {}; did you mean {}?", in_quotes(child.key), nearest(child.key, keys)));
            }
            if (&entry(map, child.key) != &child) throw InputError(fmt::format("{} is given twice", child.key));
        }
    }

    static const YamlNode& entry(const YamlNode& map, std::string_view key) {
        static const YamlNode absent;
        const auto found =
            std::ranges::find(map.children, upper(key), [](const YamlNode& child) { return upper(child.key); });
        return found == map.children.end() ? absent : *found;
    }

    std::string text_of(const YamlNode& node) {
        expect(node, NodeKind::scalar, "text");
        return node.text;
    }

    std::vector<std::string> names_of(const YamlNode& node) {
        if (node.kind == NodeKind::scalar) return {text_of(node)};
        expect(node, NodeKind::list, "a name or a list of names");
        std::vector<std::string> names;
        names.reserve(node.children.size());
        for (const YamlNode& child : node.children) names.push_back(text_of(child));
        return names;
    }

    /// Returns the first variant that fits the architecture. If none does, returns the first of all, so that the group
    /// still has columns; they read n/a.
    const YamlNode& choose_variant(const YamlNode& variants) {
        expect(variants, NodeKind::list, "a list of variants");
        const YamlNode* chosen = nullptr;
        for (const YamlNode& variant : variants.children) {
            check_keys(variant, {"architectures", "help", "include", "events", "optional", "likwid_only", "define",
                                 "metrics", "counters", "order"});
            const auto families = names_of(entry(variant, "architectures"));
            if (families.empty()) throw InputError("a variant needs architectures");
            const auto fits = [this](const std::string& family) { return architecture_.in_family(family); };
            if (chosen == nullptr && std::ranges::any_of(families, fits)) chosen = &variant;
        }
        if (variants.children.empty()) return variants;
        has_variant_ = draft_.supported = chosen != nullptr;
        return has_variant_ ? *chosen : variants.children.front();
    }

    void read_includes(const YamlNode& names) {
        for (const auto& name : names_of(names)) {
            const GroupDraft included = load_included_(name);
            for (const auto& event : included.group.events) draft_.add_event(event);
            for (const auto& metric : included.group.metrics) draft_.add_metric(metric);
            draft_.terms.insert(included.terms.begin(), included.terms.end());
            draft_.likwid_only.insert(included.likwid_only.begin(), included.likwid_only.end());
            if (!included.columns.empty()) {
                extend_list(draft_.columns, included.columns, &LikwidColumn::ours);
                extend_list(draft_.metric_order, included.metric_order, std::identity());
            }
            draft_.supported = draft_.supported && included.supported;
            draft_.requires_no_smt = draft_.requires_no_smt || included.requires_no_smt;
        }
    }

    /// A group's own names win over those that it includes, to which a later release may add.
    void make_way_for(const YamlNode& part) {
        for (const YamlNode& node : entry(part, "events").children) {
            const std::string name = upper(split(node.key, ':').front());
            draft_.terms.erase(name);
            for (profile::Event& event : draft_.group.events) {
                if (upper(event.counter) == name && (event.name != node.text || event.counter != node.key))
                    rename_counter(draft_, event, "INCLUDED_" + name);
            }
        }
        for (const YamlNode& node : entry(part, "define").children) draft_.terms.erase(upper(node.key));
        for (const YamlNode& node : entry(part, "metrics").children)
            std::erase_if(draft_.group.metrics, [&](const profile::Metric& metric) { return metric.name == node.key; });
    }

    void read_optional_events(const YamlNode& variant) {
        const std::size_t required = draft_.group.events.size();
        for (const char* key : {"optional", "likwid_only"}) read_events(entry(variant, key), true);
        for (profile::Event& event : std::span(draft_.group.events).subspan(required)) event.optional = true;
        for (const YamlNode& node : entry(variant, "likwid_only").children) draft_.likwid_only.insert(node.key);
    }

    /// A counter with no event only marks where the included group's counters end.
    void read_columns(const YamlNode& counters) {
        expect(counters, NodeKind::map, "lines of COUNTER: NAME");
        std::vector<LikwidColumn> own;
        for (const YamlNode& node : counters.children) {
            const std::string text = text_of(node);
            const auto names = split(text, '=');
            own.push_back({node.key, std::string(names.front()), std::string(names.size() > 1 ? names.back() : "")});
        }
        continue_list(draft_.columns, own, &LikwidColumn::counter);
        std::erase_if(draft_.columns, [](const LikwidColumn& column) { return column.ours.empty(); });
    }

    /// Without an order, the group's own metrics follow the included order as they are written.
    void read_order(const YamlNode& order, std::size_t included_metrics) {
        std::vector<std::string> own;
        const std::string names = text_of(order);
        if (!names.empty())
            std::ranges::transform(split(names, ','), std::back_inserter(own),
                                   [](auto name) { return std::string(name); });
        for (const profile::Metric& metric : std::span(draft_.group.metrics).subspan(included_metrics)) {
            if (order.kind == NodeKind::nothing) own.push_back(metric.name);
        }
        continue_list(draft_.metric_order, own, std::identity());
    }

    void read_events(const YamlNode& events, bool of_variant) {
        expect(events, NodeKind::map, "lines of COUNTER: EVENT");
        for (const YamlNode& node : events.children) {
            profile::Event event{text_of(node), node.key, false, {}};
            if (of_variant && !has_variant_) {
                event.name = node.key;
                event.unavailable = fmt::format(
                    "the group has no events for this CPU ({}); 'likwid-auto -a' lists "
                    "the groups that have",
                    architecture_.name);
            }
            draft_.add_event(event);
        }
    }

    void read_terms(const YamlNode& terms) {
        expect(terms, NodeKind::map, "lines of NAME: FORMULA");
        for (const YamlNode& node : terms.children) {
            std::string formula = profile::substitute(text_of(node), draft_.terms);
            if (!draft_.terms.emplace(upper(node.key), std::move(formula)).second) {
                throw InputError(fmt::format("{} is defined twice", in_quotes(node.key)));
            }
            if (draft_.terms.size() > max_metrics) throw InputError(fmt::format("over {} definitions", max_metrics));
        }
    }

    void read_metrics(const YamlNode& metrics) {
        expect(metrics, NodeKind::map, "lines of NAME: FORMULA");
        for (const YamlNode& node : metrics.children) {
            draft_.add_metric({node.key, profile::substitute(text_of(node), draft_.terms)});
        }
    }

    const Architecture& architecture_;
    const Loader& load_included_;
    GroupDraft draft_;
    bool has_variant_ = true;
    int line_ = 1;
};

}  // namespace

GroupDraft parse_yaml_group(std::string_view text, const std::string& file, const Architecture& architecture,
                            const std::function<GroupDraft(const std::string&)>& load_included) {
    const YamlNode root = parse_yaml(text, file);
    YamlGroupReader reader(architecture, load_included);
    try {
        return reader.read(root);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", file, reader.line(), error.what()));
    }
}

}  // namespace likwid_auto::config
