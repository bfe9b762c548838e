#include "operators/units/agenda.hpp"

#include <gmock/gmock.h>

namespace streamhub::operators::units {
namespace {

using testing::ElementsAre;

std::vector<int> rest_of(Agenda& agenda) {
  std::vector<int> order;
  while (const auto entry = agenda.next()) order.push_back(static_cast<int>(entry->unit));
  return order;
}

TEST(Agenda, RunsWokenUnitsFirstAndInstancesLast) {
  Agenda agenda;
  agenda.add(UnitId{1}, Work::own);
  agenda.add(UnitId{2}, Work::own);
  ASSERT_TRUE(agenda.next());
  agenda.add_woken(UnitId{3}, Work::managed);
  agenda.add_woken(UnitId{4}, Work::own);
  agenda.add_woken(UnitId{5}, Work::own);
  EXPECT_THAT(rest_of(agenda), ElementsAre(4, 5, 2, 3));
}

TEST(Agenda, LetsNoTwoUnitsThatWakeEachOtherKeepAThirdWaiting) {
  Agenda agenda;
  agenda.add(UnitId{1}, Work::own);
  agenda.add(UnitId{3}, Work::own);
  int turns = 0;
  for (auto entry = agenda.next(); entry && entry->unit != UnitId{3} && turns < 1000; entry = agenda.next(), ++turns)
    agenda.add_woken(entry->unit == UnitId{1} ? UnitId{2} : UnitId{1}, Work::own);
  EXPECT_LT(turns, 10);
  EXPECT_THAT(rest_of(agenda), ElementsAre(2));
}

}  // namespace
}  // namespace streamhub::operators::units
