#include "config/settings/yaml_tree.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "support/text.h"

namespace likwid_auto::config {
namespace {

/// Builds the tree from yaml-cpp's events. Unlike YAML::Load, it can stop at a limit, and it keeps repeated keys.
class TreeBuilder final : public YAML::EventHandler {
public:
    YamlNode take() { return std::move(root_); }

    void OnDocumentStart(const YAML::Mark& mark) override {
        // After a stray comma or bracket, yaml-cpp starts empty documents without end, so limit their number.
        if (++documents_ > max_documents) refuse(mark, "unexpected text");
        anchors_.clear();
    }
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Kind::nothing, mark), anchor); }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto target = anchors_.find(anchor);
        if (target == anchors_.end()) refuse(mark, "an alias stands inside its own anchor");
        check_limits(target->second, mark, open_.size());
        YamlNode copy = target->second;
        copy.line = mark.line + 1;
        add(std::move(copy), YAML::NullAnchor);
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        // yaml-cpp gives the tag "?" to a plain scalar and "!" to a quoted one. A longer tag means that a value such as
        // !foo was read as a tag.
        if (tag.size() > 1 && tag.front() == '!') refuse(mark, "put a value that begins with ! in quotes");
        if (value.find('\0') != std::string::npos) refuse(mark, "a value has a NUL character");
        add(make(Kind::scalar, mark, trim(value)), anchor);
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value) override {
        open_.push_back({make(Kind::list, mark), anchor, {}});
    }
    void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value) override {
        open_.push_back({make(Kind::map, mark), anchor, {}});
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    using Kind = YamlNode::Kind;
    static constexpr int max_documents = 8;

    struct OpenNode {
        YamlNode node;
        YAML::anchor_t anchor;
        std::optional<YamlNode> key;  // Waiting for its value.
    };

    [[noreturn]] static void refuse(const YAML::Mark& mark, const std::string& cause) {
        throw YAML::ParserException(mark, cause);
    }

    YamlNode make(Kind kind, const YAML::Mark& mark, std::string_view text = {}) {
        YamlNode node{kind, mark.line + 1, {}, std::string(text), {}};
        mark_ = mark;
        check_limits(node, mark, open_.size());
        return node;
    }

    /// Counts a node and its children against the limits on size and depth, before it is stored or copied.
    void check_limits(const YamlNode& node, const YAML::Mark& mark, std::size_t depth) {
        bytes_ += node.key.size() + node.text.size();
        if (depth > max_yaml_depth) refuse(mark, fmt::format("nested deeper than {} levels", max_yaml_depth));
        if (++values_ > max_yaml_values || bytes_ > 4 * max_yaml_bytes) {
            refuse(mark, fmt::format("too large: with aliases expanded, the limit is {} values and {} bytes",
                                     max_yaml_values, 4 * max_yaml_bytes));
        }
        for (const auto& child : node.children) check_limits(child, mark, depth + 1);
    }

    void close() {
        OpenNode finished = std::move(open_.back());
        open_.pop_back();
        add(std::move(finished.node), finished.anchor);
    }

    void add(YamlNode node, YAML::anchor_t anchor) {
        if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
        if (open_.empty()) return finish(std::move(node));
        OpenNode& parent = open_.back();
        if (parent.node.kind == Kind::map) {
            if (!parent.key) {
                if (node.kind != Kind::scalar) refuse(mark_, "a key is missing, or is not plain text");
                parent.key = std::move(node);
                return;
            }
            node.key = std::move(parent.key->text);
            node.line = parent.key->line;
            parent.key.reset();
        }
        parent.node.children.push_back(std::move(node));
    }

    void finish(YamlNode document) {
        if (document.kind == Kind::nothing) return;
        if (root_.kind != Kind::nothing) refuse(mark_, "a second document begins; remove the --- or align the keys");
        root_ = std::move(document);
    }

    YamlNode root_;
    std::vector<OpenNode> open_;
    std::map<YAML::anchor_t, YamlNode> anchors_;
    YAML::Mark mark_;  // The position of the latest node.
    std::size_t values_ = 0;
    std::size_t bytes_ = 0;
    int documents_ = 0;
};

/// Turns CR and CRLF into LF, and a no-break space into a blank. yaml-cpp does not accept a lone CR as a line end, and
/// reads the no-break spaces of text copied from a web page as letters.
std::string normalise_blanks(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        const bool no_break = text.starts_with("\xC2\xA0");
        plain += no_break ? ' ' : text.front() == '\r' ? '\n' : text.front();
        text.remove_prefix(no_break || text.starts_with("\r\n") ? 2 : 1);
    }
    return plain;
}

/// Removes trailing blanks and the tabs before a comment, which yaml-cpp mishandles. Refuses control characters and
/// indentation with tabs.
std::string normalise_lines(std::string_view text, std::string_view file) {
    std::istringstream lines(normalise_blanks(text));
    std::string clean;
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\t'; };
        if (std::ranges::any_of(line, is_control)) {
            throw InputError(fmt::format("{}:{}: a control character; save it as UTF-8 text", file, number));
        }
        line.erase(line.find_last_not_of(" \t") + 1);
        const auto start = line.find_first_not_of(" \t");
        if (line.find('\t') < start) {
            if (line[start] != '#') {
                throw InputError(fmt::format("{}:{}: indented with a tab; YAML needs spaces", file, number));
            }
            line.erase(0, start);
        }
        clean += line + '\n';
    }
    return clean;
}

std::string explain(const YAML::Exception& error) {
    if (error.msg == YAML::ErrorMsg::UNKNOWN_TOKEN || error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) ||
        error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND || error.msg == YAML::ErrorMsg::CHAR_IN_ALIAS) {
        return error.msg + "; put a value that begins with *, % or @ in quotes";
    }
    if (error.msg == YAML::ErrorMsg::MAP_VALUE || error.msg == YAML::ErrorMsg::END_OF_MAP) {
        return error.msg + "; align the keys, and put a blank after the colon of each";
    }
    return error.msg;
}

}  // namespace

YamlNode parse_yaml(std::string_view text, std::string_view file) {
    const std::string plain = normalise_lines(text, file);
    // yaml-cpp accepts an unclosed quote if the text ends with a newline. With a '#' appended, it reports the error.
    std::istringstream stream(plain + '#');
    TreeBuilder builder;
    try {
        YAML::Parser parser(stream);
        while (parser.HandleNextDocument(builder)) {
        }
    } catch (const YAML::Exception& error) {
        const auto line = std::min<long>(error.mark.line + 1, std::ranges::count(plain, '\n'));
        throw InputError(fmt::format("{}:{}: {}", file, line, explain(error)));
    }
    return builder.take();
}

}  // namespace likwid_auto::config
