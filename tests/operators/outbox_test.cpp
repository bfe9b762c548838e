#include "operators/units/outbox.hpp"

#include <gmock/gmock.h>

namespace streamhub::operators::units {
namespace {

using testing::ElementsAre;

class OutboxTest : public testing::Test {
 protected:
  void add(const std::string& channel, int number, std::shared_ptr<const security::Provenance> provenance = nullptr) {
    const Event event{{"n", number}};
    outbox.add(*Message::make({channel, std::string(event.view().bytes()), std::move(provenance)}).value(), 0);
  }

  /// Each batch as its channel, its first sequence number and its events.
  std::vector<std::string> flush() {
    engine::Emitter out;
    outbox.flush(out, {});
    std::vector<std::string> batches;
    for (const engine::Emitter::Emission& emission : out.take()) {
      const auto& batch = dynamic_cast<const Publications&>(*emission.batch);
      std::string& text = batches.emplace_back(fmt::format("{} from {}:", batch.channel, batch.first_sequence));
      for (std::size_t event = 0; event < batch.events.size(); ++event)
        text += fmt::format(" {}", batch.events.find(event, "n").integer());
    }
    return batches;
  }

  Topology topology{{.slices = {.units = 1}}};
  Outbox outbox{topology, 0, {1, 2}};
};

TEST_F(OutboxTest, BatchesEachChannelInItsOrderAndNumbersTheLaneWithoutAGap) {
  outbox.admit();
  add("a", 1);
  add("b", 2);
  add("a", 3);
  add("a", 4, std::make_shared<security::Provenance>());
  add("b", 5);
  add("a", 6);
  EXPECT_THAT(flush(), ElementsAre("a from 1: 1 3", "b from 3: 2 5", "a from 5: 4", "a from 6: 6"));
}

TEST_F(OutboxTest, SendsWhatIsUnacknowledgedAgainUnderTheSameNumbers) {
  outbox.admit();
  add("a", 1);
  add("b", 2);
  flush();
  outbox.acknowledge(1);
  outbox.rewind();
  add("b", 3);
  EXPECT_THAT(flush(), ElementsAre());
  outbox.admit();
  EXPECT_THAT(flush(), ElementsAre("b from 2: 2", "b from 3: 3"));
}

}  // namespace
}  // namespace streamhub::operators::units
