// Seeded runs of the whole pipeline in which tasks finish in any order, the publisher's connection breaks, and a
// subscriber keeps changing its filters.

#include <random>

#include "tests/operators/raw_client.hpp"
#include "tests/support/results.hpp"

namespace streamhub::operators {
namespace {

using Kind = RawClient::Kind;
using Progress = std::map<Lane, std::uint64_t>;

constexpr std::uint32_t steady = 1;  // is replaced over and over, always by a filter that matches
constexpr std::uint32_t lanes = 6;

class Story {
 public:
  explicit Story(unsigned seed)
      : random_(seed), rig_({.subscriber_memory = kibibyte}, {.slices = slices()}), subscriber_(rig_) {
    subscriber_.subscribe(steady, "n > 0");
    reconnect();
  }

  void step() {
    switch (random_() % 16) {
      case 0: publish(); break;
      case 1: change(); break;
      case 2: read(); break;
      case 3: publisher_->read_some(); break;
      case 4:
        if (random_() % 8 == 0) reconnect();
        break;
      case 5:
      case 6:
      case 7: rig_.exchange(); break;
      case 8:
      case 9:
      case 10:
      case 11: rig_.start_task(); break;
      default: rig_.finish_task(random_());
    }
  }

  void verify() {
    publisher_->read_all();
    note_acknowledgements();
    EXPECT_EQ(acknowledged_, sent_);
    subscriber_.read_all();

    Progress seen;
    for (std::size_t position = 0; position < subscriber_.received.size(); ++position) {
      const auto& [n, matched] = subscriber_.received[position];
      const Lane lane = subscriber_.lanes[position];
      ASSERT_EQ(static_cast<std::uint64_t>(n), ++seen[lane]) << "once and in order";
      ASSERT_EQ(std::ranges::count(matched, steady), 1) << "a replace is atomic";
      for (auto& [number, life] : lives_) {
        const bool delivered = std::ranges::count(matched, number) == 1;
        const bool ended = life.unsubscribe != 0 && position >= subscriber_.replies.at(life.unsubscribe);
        ASSERT_FALSE(delivered && ended) << "nothing comes after an unsubscribe is acknowledged";
        const bool owed = life.sent_when_active && seen[lane] > (*life.sent_when_active)[lane] &&
                          (life.unsubscribe == 0 || seen[lane] <= life.acknowledged_when_ended[lane]);
        ASSERT_TRUE(delivered || !owed) << "active means active";
      }
    }
    EXPECT_EQ(seen, sent_);
  }

  [[nodiscard]] std::uint64_t repeats() const { return rig_.dccp.counters().repeats_dropped; }

 private:
  struct Life {
    std::uint64_t subscribe = 0;
    std::uint64_t unsubscribe = 0;
    std::optional<Progress> sent_when_active;
    Progress acknowledged_when_ended;
  };

  SliceCounts slices() {
    const auto count = [&] { return static_cast<std::uint16_t>(1 + (random_() % 3)); };
    return {count(), count(), count(), count()};
  }

  void publish() {
    const Lane lane{static_cast<std::uint32_t>(random_() % lanes)};
    const std::size_t count = 1 + (random_() % 30);
    publisher_->publish(sent_[lane] + 1, count, 200, lane);
    sent_[lane] += count;
  }

  void note_acknowledgements() {
    for (const auto& [lane, sequence] : publisher_->acknowledged) acknowledged_[lane] = sequence;
  }

  /// Half the time the server has not noticed that the old connection is gone.
  void reconnect() {
    if (publisher_) {
      note_acknowledgements();
      if (random_() % 2 == 0) rig_.dccp.close(publisher_->connection);
    }
    publisher_.emplace(rig_, protocol::Hello{.session = {7, 7}, .resend_age = std::chrono::milliseconds(1)});
    for (const auto& [lane, sent] : sent_) {
      if (const std::uint64_t done = acknowledged_[lane]; done < sent)
        publisher_->publish(done + 1, sent - done, 200, lane);
    }
  }

  void change() {
    if (random_() % 2 == 0) {
      subscriber_.change(Kind::replace, steady, random_() % 2 == 0 ? "lane IN (0, 1, 2, 3, 4, 5)" : "n > 0");
    } else if (auto last = lives_.rbegin(); last != lives_.rend() && last->second.unsubscribe == 0) {
      if (random_() % 8 != 0) return;
      subscriber_.change(Kind::unsubscribe, last->first);
      note_acknowledgements();
      last->second.unsubscribe = subscriber_.requests;
      last->second.acknowledged_when_ended = acknowledged_;
    } else {
      const auto number = static_cast<std::uint32_t>(lives_.size() + 2);
      subscriber_.change(Kind::subscribe, number, "");
      lives_[number].subscribe = subscriber_.requests;
    }
  }

  void read() {
    subscriber_.read_some();
    for (auto& [number, life] : lives_) {
      if (!life.sent_when_active && subscriber_.replies.contains(life.subscribe)) life.sent_when_active = sent_;
    }
  }

  std::mt19937 random_;
  PipelineRig rig_;
  RawClient subscriber_;
  std::optional<RawClient> publisher_;
  Progress sent_;
  Progress acknowledged_;
  std::map<std::uint32_t, Life> lives_;
};

TEST(Promises, HoldInEveryInterleaving) {
  std::uint64_t repeats = 0;
  for (unsigned seed = 0; seed < 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Story story(seed);
    for (int step = 0; step < 2000; ++step) story.step();
    story.verify();
    repeats += story.repeats();
  }
  EXPECT_GT(repeats, 1000U);
}

}  // namespace
}  // namespace streamhub::operators
