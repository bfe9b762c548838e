#pragma once

#include <functional>

#include "libfilter/catalogue.hpp"
#include "libfilter/language/expression.hpp"
#include "libfilter/library.hpp"

namespace streamhub::filter {

/// What the libraries of the filter language share: parsing, the rules of `add` and `replace`, and the snapshot. A
/// snapshot is the ids and the texts of the filters, so any of these libraries can restore any other's.
///
/// These libraries match only a filter's gate. make_library puts each inside a StatefulLibrary, which does the rest.
class LanguageLibrary : public Library, public Catalogue {
 public:
  explicit LanguageLibrary(const Limits& limits) : limits_(limits) {}

  Result<> add(SubscriptionId id, std::string_view filter) final;
  Result<> replace(SubscriptionId id, std::string_view filter) final;

  /// For a caller that has parsed the filter already.
  Result<> add(SubscriptionId id, std::string_view filter, Expression&& gate);
  Result<> replace(SubscriptionId id, std::string_view filter, Expression&& gate);

  [[nodiscard]] std::string snapshot() const final;
  Result<> restore(std::string_view snapshot) final;

  [[nodiscard]] std::vector<SubscriptionId> ids() const final;

 protected:
  using Visitor = std::function<void(SubscriptionId, std::string_view filter)>;

  /// The id is not in use.
  virtual void insert(SubscriptionId id, std::string_view filter, Expression parsed) = 0;
  virtual void for_each(const Visitor& visit) const = 0;

 private:
  Limits limits_;
};

}  // namespace streamhub::filter
