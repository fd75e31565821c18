#include "profile/formula.h"

#include <muParserDLL.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

#include "support/lazy_library.h"
#include "support/text.h"

namespace likwid_auto::profile {
namespace {

constexpr std::size_t longest_formula = 4096;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct MuParser {
    LazyLibrary library{"libmuparser.so.2"};
    LIKWID_AUTO_LAZY_FUNCTION(mupCreate);
    LIKWID_AUTO_LAZY_FUNCTION(mupRelease);
    LIKWID_AUTO_LAZY_FUNCTION(mupDefineVar);
    LIKWID_AUTO_LAZY_FUNCTION(mupDefineFun1);
    LIKWID_AUTO_LAZY_FUNCTION(mupDefineMultFun);
    LIKWID_AUTO_LAZY_FUNCTION(mupDefineOprt);
    LIKWID_AUTO_LAZY_FUNCTION(mupSetExpr);
    LIKWID_AUTO_LAZY_FUNCTION(mupEval);
    LIKWID_AUTO_LAZY_FUNCTION(mupError);
};

const MuParser& muparser() {
    static const MuParser loaded;
    return loaded;
}

using Arguments = std::span<const double>;

double mean_of(Arguments values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median_of(Arguments values) {
    std::vector<double> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double variance_of(Arguments values) {
    const double mean = mean_of(values);
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    return squares / static_cast<double>(values.size());
}

double min_of(Arguments values) { return std::ranges::min(values); }
double max_of(Arguments values) { return std::ranges::max(values); }
double sum_of(Arguments values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// Returns NaN if any argument is NaN. A plain comparison would ignore it, so max(0/0,1) would look like a measurement.
template <double (*reduce)(Arguments)>
double propagate_nan(const double* first, int count) {
    const Arguments values(first, static_cast<std::size_t>(count));
    if (values.empty() || std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
        return not_a_number;
    }
    return reduce(values);
}

struct Function {
    const char* name;
    muFun1_t of_one = nullptr;
    muMultFun_t of_many = nullptr;
};

constexpr Function functions[] = {
    {"sqrt", std::sqrt},
    {"log", std::log},
    {"abs", std::fabs},
    {"floor", std::floor},
    {"ceil", std::ceil},
    {"exp", std::exp},
    {"cbrt", std::cbrt},
    {"sin", std::sin},
    {"cos", std::cos},
    {"tan", std::tan},
    {"asin", std::asin},
    {"acos", std::acos},
    {"atan", std::atan},
    {"arcsin", std::asin},
    {"arccos", std::acos},
    {"arctan", std::atan},
    {"min", nullptr, propagate_nan<min_of>},
    {"max", nullptr, propagate_nan<max_of>},
    {"sum", nullptr, propagate_nan<sum_of>},
    {"avg", nullptr, propagate_nan<mean_of>},
    {"mean", nullptr, propagate_nan<mean_of>},
    {"median", nullptr, propagate_nan<median_of>},
    {"var", nullptr, propagate_nan<variance_of>},
};

/// The variables that every formula has, numbered after the group's counters. evaluate() sets them in this order.
constexpr const char* built_in_variables[] = {"time", "inverseClock", "num_sockets", "num_numadomains",
                                              "true", "false"};

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Takes a name or a number off the front of `text`, or else one character.
std::string_view take_word(std::string_view& text) {
    const std::string_view word(text.begin(),
                                std::max(std::ranges::find_if_not(text, is_name_letter), text.begin() + 1));
    text.remove_prefix(word.size());
    return word;
}

void check_length(std::string_view formula) {
    if (formula.size() > longest_formula)
        throw InputError(fmt::format("the formula is longer than {} characters", longest_formula));
}

/// Translates a formula from LIKWID's dialect into muParser's. Variables become v0, v1, ... since a counter's name may
/// hold ':' and '='. A signed operand gets parentheses, since in LIKWID a sign binds tighter than '^'.
class Translation {
public:
    std::string text;
    std::vector<std::size_t> variables;
    std::vector<const Function*> called;

    Translation(std::string_view formula, const std::vector<std::string>& names) : rest_(formula), names_(names) {
        check_length(formula);
        while (!(rest_ = trim(rest_)).empty()) {
            if (wants_operand_) {
                take_operand();
            } else {
                take_operator();
            }
        }
        if (wants_operand_) throw InputError("the formula ends where a value is needed");
        if (open_signs_.size() != 1) throw InputError("a ')' is missing");
    }

private:
    [[noreturn]] void refuse() const { throw InputError(fmt::format("unexpected '{}'", rest_.substr(0, 20))); }

    void take_operand() {
        const char first = rest_.front();
        if (first == '-' || first == '+') {
            text += fmt::format("({}", first);
            ++open_signs_.back();
            rest_.remove_prefix(1);
        } else if (first == '(') {
            text += first;
            open_signs_.push_back(0);
            rest_.remove_prefix(1);
        } else if (first == '.' || (first >= '0' && first <= '9')) {
            take_number();
        } else if (is_name_letter(first)) {
            take_name();
        } else {
            refuse();
        }
    }

    void take_operator() {
        const char first = rest_.front();
        const bool nested = open_signs_.size() > 1;
        if (first == ')' && nested) {
            open_signs_.pop_back();
            end_operand(")", 1);
        } else if (std::string_view("+-*/%^").find(first) != std::string_view::npos || (first == ',' && nested)) {
            text += first;
            rest_.remove_prefix(1);
            wants_operand_ = true;
        } else {
            refuse();
        }
    }

    void take_number() {
        double value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (error != std::errc()) refuse();
        end_operand(fmt::format("{}", value), static_cast<std::size_t>(end - rest_.data()));
    }

    void take_name() {
        const auto word_end = std::ranges::find_if_not(rest_, is_name_letter);
        const std::string_view word(rest_.begin(), word_end);
        if (trim(rest_.substr(word.size())).starts_with('(')) return take_function(word);

        const auto name_end = std::find_if_not(word_end, rest_.end(), [](char letter) {
            return is_name_letter(letter) || letter == ':' || letter == '=';
        });
        const std::string_view name(rest_.begin(), name_end);
        variables.push_back(variable_named(name));
        end_operand(fmt::format("v{}", variables.back()), name.size());
    }

    void take_function(std::string_view name) {
        const auto* function = std::ranges::find_if(
            functions, [wanted = upper(name)](const Function& known) { return upper(known.name) == wanted; });
        if (function == std::end(functions)) throw InputError(fmt::format("unknown function '{}'", name));
        called.push_back(function);
        text += function->name;
        rest_.remove_prefix(name.size());
    }

    /// Finds a variable's index. Letter case is ignored, and a counter's options may be left out.
    [[nodiscard]] std::size_t variable_named(std::string_view name) const {
        auto found = std::ranges::find(names_, name);
        if (found == names_.end()) {
            found = std::ranges::find_if(names_, [wanted = upper(name)](const std::string& known) {
                return upper(known) == wanted || upper(known).starts_with(wanted + ':');
            });
        }
        if (found != names_.end()) return static_cast<std::size_t>(found - names_.begin());
        throw InputError(fmt::format("unknown name '{}'; the nearest is '{}'", name, nearest(name, names_)));
    }

    void end_operand(std::string_view translated, std::size_t length) {
        text.append(translated).append(std::exchange(open_signs_.back(), 0), ')');
        rest_.remove_prefix(length);
        wants_operand_ = false;
    }

    std::string_view rest_;
    const std::vector<std::string>& names_;
    // For each level of parentheses, the number of signs whose added '(' is still open.
    std::vector<std::size_t> open_signs_{0};
    bool wants_operand_ = true;
};

struct ReleaseParser {
    void operator()(muParserHandle_t parser) const { muparser().mupRelease(parser); }
};

struct CompiledFormula {
    std::unique_ptr<void, ReleaseParser> parser;
    std::vector<std::size_t> variables;
};

CompiledFormula compile(const Translation& translation, std::vector<double>& values) {
    constexpr int like_multiplication = 6;
    const MuParser& mu = muparser();
    CompiledFormula formula{{mu.mupCreate(muBASETYPE_FLOAT), {}}, translation.variables};
    void* parser = formula.parser.get();
    for (const std::size_t variable : translation.variables) {
        mu.mupDefineVar(parser, fmt::format("v{}", variable).c_str(), &values[variable]);
    }
    for (const Function* function : translation.called) {
        if (function->of_one != nullptr) mu.mupDefineFun1(parser, function->name, function->of_one, 1);
        if (function->of_many != nullptr) mu.mupDefineMultFun(parser, function->name, function->of_many, 1);
    }
    mu.mupDefineOprt(parser, "%", std::fmod, like_multiplication, muOPRT_ASCT_LEFT, 1);
    mu.mupSetExpr(parser, translation.text.c_str());
    mu.mupEval(parser);  // muParser parses at the first evaluation.
    if (mu.mupError(parser) != 0) throw InputError("a ',' stands outside a function that takes several values");
    return formula;
}

std::vector<std::string> variables_of(const Group& group) {
    std::vector<std::string> names;
    names.reserve(group.events.size() + std::size(built_in_variables));
    for (const Event& event : group.events) names.push_back(event.counter);
    names.insert(names.end(), std::begin(built_in_variables), std::end(built_in_variables));
    return names;
}

}  // namespace

void check_formula(std::string_view formula, const Group& group) {
    const std::vector<std::string> names = variables_of(group);
    std::vector<double> values(names.size());
    compile(Translation(formula, names), values);
}

std::string substitute(std::string_view formula, const std::map<std::string, std::string>& replacements) {
    std::string result;
    while (!formula.empty()) {
        const std::string_view word = take_word(formula);
        const auto found = replacements.find(upper(word));
        if (found == replacements.end()) {
            result += word;
        } else {
            result += std::ranges::all_of(found->second, is_name_letter) ? found->second : "(" + found->second + ")";
        }
        check_length(result);
    }
    return result;
}

bool uses_counter(std::span<const Metric> metrics, std::string_view counter) {
    const std::string wanted = upper(counter.substr(0, counter.find(':')));
    for (const Metric& metric : metrics) {
        for (std::string_view rest = metric.formula; !rest.empty();) {
            if (upper(take_word(rest)) == wanted) return true;
        }
    }
    return false;
}

struct GroupFormulas::Parsers {
    std::size_t event_count = 0;
    std::vector<double> values;  // The parsers point into it.
    std::vector<CompiledFormula> formulas;
};

GroupFormulas::GroupFormulas(const Group& group) : parsers_(std::make_unique<Parsers>()) {
    const std::vector<std::string> names = variables_of(group);
    parsers_->event_count = group.events.size();
    parsers_->values.resize(names.size());
    for (const Metric& metric : group.metrics) {
        try {
            parsers_->formulas.push_back(compile(Translation(metric.formula, names), parsers_->values));
        } catch (const InputError& error) {
            throw InputError(fmt::format("metric '{}': {}", metric.name, error.what()));
        }
    }
}

GroupFormulas::GroupFormulas(GroupFormulas&&) noexcept = default;
GroupFormulas& GroupFormulas::operator=(GroupFormulas&&) noexcept = default;
GroupFormulas::~GroupFormulas() = default;

std::vector<Count> GroupFormulas::evaluate(std::span<const Count> events, double time_s, const Machine& machine) {
    std::vector<Count> inputs(events.begin(), events.end());
    inputs.resize(parsers_->event_count);
    const double inverse_clock = machine.clock_hz > 0 ? 1 / machine.clock_hz : not_a_number;
    for (const double value : {time_s, inverse_clock, 1.0 * machine.sockets, 1.0 * machine.numa_domains, 1.0, 0.0}) {
        inputs.push_back({value});
    }
    std::ranges::transform(inputs, parsers_->values.begin(),
                           [](const Count& input) { return input.value.value_or(not_a_number); });

    std::vector<Count> metrics;
    for (const CompiledFormula& formula : parsers_->formulas) {
        Count& metric = metrics.emplace_back();
        bool known = true;
        for (const std::size_t variable : formula.variables) {
            known = known && std::isfinite(parsers_->values[variable]);
            metric.coverage = std::min(metric.coverage, inputs[variable].coverage);
        }
        const double value = known ? muparser().mupEval(formula.parser.get()) : not_a_number;
        if (std::isfinite(value)) metric.value = value;
    }
    return metrics;
}

}  // namespace likwid_auto::profile
