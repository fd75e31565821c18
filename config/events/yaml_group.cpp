#include <algorithm>

#include "config/events/group_files.h"
#include "config/settings/yaml_tree.h"
#include "support/text.h"

namespace likwid_auto::config {
namespace {

using NodeKind = YamlNode::Kind;

bool ends_word(unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }

std::string as_operand(const std::string& formula) {
    return std::ranges::any_of(formula, ends_word) ? "(" + formula + ")" : formula;
}

/// Replaces each defined name by its formula.
std::string expand_terms(std::string_view formula, const std::map<std::string, std::string>& terms) {
    constexpr std::size_t longest_expansion = 4096;
    std::string expanded;
    while (!formula.empty()) {
        const auto word_end = std::max(std::ranges::find_if(formula, ends_word), formula.begin() + 1);
        const std::string_view word(formula.begin(), word_end);
        const auto term = terms.find(upper(word));
        expanded += term == terms.end() ? std::string(word) : as_operand(term->second);
        formula.remove_prefix(word.size());
        if (expanded.size() > longest_expansion) {
            throw InputError(fmt::format("the formula is longer than {} characters", longest_expansion));
        }
    }
    return expanded;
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
        for (const YamlNode* part : {&root, &variant}) read_events(entry(*part, "events"), part == &variant);
        for (const YamlNode* part : {&variant, &root}) read_terms(entry(*part, "define"));
        for (const YamlNode* part : {&root, &variant}) read_metrics(entry(*part, "metrics"));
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
            check_keys(variant, {"architectures", "help", "include", "events", "define", "metrics"});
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
            draft_.supported = draft_.supported && included.supported;
            draft_.requires_no_smt = draft_.requires_no_smt || included.requires_no_smt;
        }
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
            std::string formula = expand_terms(text_of(node), draft_.terms);
            if (!draft_.terms.emplace(upper(node.key), std::move(formula)).second) {
                throw InputError(fmt::format("{} is defined twice", in_quotes(node.key)));
            }
            if (draft_.terms.size() > max_metrics) throw InputError(fmt::format("over {} definitions", max_metrics));
        }
    }

    void read_metrics(const YamlNode& metrics) {
        expect(metrics, NodeKind::map, "lines of NAME: FORMULA");
        for (const YamlNode& node : metrics.children) {
            draft_.add_metric({node.key, expand_terms(text_of(node), draft_.terms)});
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
