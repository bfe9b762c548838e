#include "libfilter/stateful/stateful_filter.hpp"

#include <cmath>

#include <boost/serialization/vector.hpp>

#include "libfilter/language/evaluator.hpp"
#include "libfilter/language/parser.hpp"

namespace streamhub::filter {
namespace {

/// What an LruMap spends on an entry, beside the value and two copies of the key.
constexpr std::size_t entry_overhead = 192;

template <typename Number>
void append_bytes(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// Bytes that are equal just when `=` says that the values are, as of 30 and 30.0.
std::string identity_of(const Value& scalar) {
  std::string bytes(1, static_cast<char>(type_of(scalar)));
  if (scalar.is_number()) {
    append_bytes(bytes, scalar.number() + 0.0);  // the sum turns -0.0 into 0.0
    // Integers that round to the same double differ in their lowest 12 bits.
    const std::uint64_t whole = static_cast<std::uint64_t>(scalar.integer()) + scalar.large_integer();
    if (std::is_neq(compare(scalar, scalar.number()))) append_bytes(bytes, static_cast<std::uint16_t>(whole));
  } else if (scalar.is_boolean()) {
    append_bytes(bytes, scalar.boolean());
  } else {
    bytes += scalar.text();
  }
  return bytes;
}

}  // namespace

Result<std::unique_ptr<StatefulFilter>> StatefulFilter::make(std::string_view text, StatefulPart part,
                                                             const StateLimits& limits,
                                                             const StatefulFilter* replaced) {
  auto filter = std::make_unique<StatefulFilter>(text, std::move(part), limits);
  STREAMHUB_TRY(filter->admit(replaced != nullptr ? replaced->largest_size_ : 0));
  return filter;
}

StatefulFilter::StatefulFilter(std::string_view text, StatefulPart part, const StateLimits& limits)
    : text_(text), part_(std::move(part)), limits_(limits), counts_(limits.keys, limits.account->keys_lost) {
  find_averages(part_.condition);
  largest_size_ = reckon_largest_size();
  limits_.account->reserved += largest_size_;
}

void StatefulFilter::find_averages(Expression& expression) {
  std::vector<Expression>& operands = expression.operands;
  if (auto* average = std::get_if<Average>(&expression.node)) {
    const Expression* key = operands.size() > 1 ? &operands.back() : nullptr;
    series_.push_back({average, &operands.front(), key, {limits_.keys, limits_.account->keys_lost}});
  } else {
    for (Expression& operand : operands) find_averages(operand);
  }
}

std::size_t StatefulFilter::reckon_largest_size() const {
  // In doubles, which cannot overflow.
  constexpr double beyond_any_limit = 1e16;
  const auto table_size = [&](bool keyed, double value_size) {
    const double entry = static_cast<double>(entry_overhead + (keyed ? 2 * limits_.key_size : 0)) + value_size;
    return keyed ? entry * static_cast<double>(limits_.keys) : entry;
  };
  double size = part_.every ? table_size(part_.every->key.has_value(), sizeof(std::uint64_t)) : 0;
  for (const Series& series : series_) {
    size += table_size(series.key != nullptr,
                       sizeof(Window) + (static_cast<double>(series.average->window) * sizeof(double)));
  }
  return static_cast<std::size_t>(std::min(size, beyond_any_limit));
}

Result<> StatefulFilter::admit(std::size_t freed) const {
  if (limits_.replicated) {
    return bad_input(
        "AVG and EVERY must see every publication, but here each replica of a partition sees only its share; "
        "they need slices.m_replicas = 1");
  }
  for (const Series& series : series_) {
    if (series.average->window > limits_.window) {
      return bad_input("a window of {} events is over the limit of {} (state.window)",
                       format_count(series.average->window), format_count(limits_.window));
    }
  }
  if (largest_size_ > limits_.size) {
    return bad_input(
        "the filter's state could grow to {}, past the limit of {} (state.size), with up to {} keys for each PER",
        format_bytes(largest_size_), format_bytes(limits_.size), format_count(limits_.keys));
  }
  if (limits_.account->reserved - freed > limits_.total_size) {
    return failure("the state of all filters in the partition could grow past the limit of {} (state.total_size)",
                   format_bytes(limits_.total_size));
  }
  return {};
}

bool StatefulFilter::advance(const EventBatch& events, std::size_t event) {
  for (Series& series : series_) slide(series, events, event);
  return holds(part_.condition, events, event) && (!part_.every || count(*part_.every, events, event));
}

/// Without PER, all events share the empty key.
std::optional<std::string> StatefulFilter::key_of(const Expression* key, const EventBatch& events,
                                                  std::size_t event) const {
  if (key == nullptr) return std::string();
  const Value value = evaluate(*key, events, event);
  if (type_of(value) == Type::other) return std::nullopt;
  if (value.text().size() > limits_.key_size) {
    ++limits_.account->keys_lost;
    return std::nullopt;
  }
  return identity_of(value);
}

/// Leaves the average of the earlier events in the expression, and then lets this one in.
void StatefulFilter::slide(Series& series, const EventBatch& events, std::size_t event) {
  series.average->value = {};
  const std::optional<std::string> key = key_of(series.key, events, event);
  if (!key) return;
  Window* window = series.windows.use(*key);
  if (window != nullptr) series.average->value = window->average();
  const Value value = evaluate(*series.averaged, events, event);
  if (!value.is_number() || !std::isfinite(value.number())) return;
  if (window == nullptr) window = &series.windows.use(*key, series.average->window);
  window->push(value.number());
}

bool StatefulFilter::count(const Every& every, const EventBatch& events, std::size_t event) {
  const std::optional<std::string> key = key_of(every.key ? &*every.key : nullptr, events, event);
  if (!key) return false;
  std::uint64_t& counted = counts_.use(*key, 0U);
  if (++counted < every.n) return false;
  counted = 0;
  return true;
}

void StatefulFilter::save(OutputArchive& archive) const {
  archive << text_ << std::uint64_t{limits_.keys} << std::uint64_t{limits_.key_size};
  for (const Series& series : series_) {
    archive << std::uint64_t{series.windows.entries().size()};
    for (const auto& [key, window] : series.windows.entries()) archive << key << window.numbers();
  }
  archive << std::uint64_t{counts_.entries().size()};
  for (const auto& [key, counted] : counts_.entries()) archive << key << counted;
}

Result<std::unique_ptr<StatefulFilter>> StatefulFilter::load(InputArchive& archive, StateAccount& account) {
  const auto number = [&] { return streamhub::load<std::uint64_t>(archive); };
  const auto string = [&] { return streamhub::load<std::string>(archive); };
  const std::string text = string();
  const StateLimits limits{.keys = number(), .key_size = number(), .account = &account};
  auto parsed = parse_filter(text, Limits::widest());
  if (!parsed) return parsed.error();
  if (!parsed->stateful) return bad_input("the snapshot has state for {}, which keeps none", excerpt(text));

  auto filter = std::make_unique<StatefulFilter>(text, std::move(*parsed->stateful), limits);
  for (Series& series : filter->series_) {
    for (auto keys = number(); keys > 0; --keys) {
      Window& window = series.windows.use(string(), series.average->window);
      for (const double value : streamhub::load<std::vector<double>>(archive)) window.push(value);
    }
  }
  for (auto keys = number(); keys > 0; --keys) {
    const std::string key = string();
    filter->counts_.use(key, number());
  }
  return filter;
}

}  // namespace streamhub::filter
