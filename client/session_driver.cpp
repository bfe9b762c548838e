// The client's life, and what its program asks of it.

#include "client/session_driver.hpp"

#include <cstdio>

#include "client/session_id.hpp"

namespace streamhub {
namespace {

/// A handler cannot wait for acknowledgements, since its own thread reads them. It may overdraw the window instead.
constexpr std::size_t handler_overdraft = 16;

/// How soon a subscriber learns that it has the wrong key.
constexpr auto announcement_interval = std::chrono::seconds(1);

void warn(const Error& error) { fmt::print(stderr, "streamhub: {}\n", error.message); }

Error inside_handler(std::string_view call) { return bad_input("{} cannot wait inside a handler or callback", call); }

}  // namespace

Client::Driver::Driver(ClientOptions options, std::vector<net::Address> servers,
                       std::optional<encryption::Keyring> keyring)
    : options_(std::move(options)),
      session_(client::random_session()),
      keyring_(std::move(keyring)),
      connection_(loop_, *this, std::move(servers), options_.timeout, static_cast<std::uint32_t>(session_.first)),
      encrypted_(make_encrypted()),
      book_(encrypted_.get()),
      thread_([this] { loop_.run(); }) {}

Client::Driver::~Driver() {
  check(!loop_.runs_on_this_thread(), "a handler must not destroy its client");
  const Time deadline = Clock::now() + options_.timeout;
  std::ignore = flush(deadline);
  std::ignore = detach(deadline);
  close();
}

std::unique_ptr<encryption::EncryptedSubscriptions> Client::Driver::make_encrypted() const {
  if (!keyring_) return nullptr;
  const encryption::EncryptedSubscriptions::Callbacks callbacks{
      [this](const Gap& gap) { report(gap); }, options_.on_foreign_key ? options_.on_foreign_key : warn};
  return std::make_unique<encryption::EncryptedSubscriptions>(*keyring_, options_.durable, callbacks);
}

Result<> Client::Driver::connect() {
  loop_.post([this] { connection_.start(); });
  Lock lock(mutex_);
  STREAMHUB_TRY(wait(lock, [&] { return has_connected(); }));
  std::vector<Order> renewals = std::move(renewals_);
  lock.unlock();
  for (const Result<>& renewed : change(std::move(renewals))) {
    if (!renewed) return renewed.error().at("cannot encrypt a stored filter with these keys");
  }
  return {};
}

Subscription Client::Driver::number_for(const Request& request) {
  const Lock lock(mutex_);
  const std::optional<Subscription> stored =
      attachment_.take_up(request.stored ? request.stored : attachment_.find(request.filter, request.label));
  return stored ? *stored : Subscription{++subscriptions_};
}

std::vector<StoredSubscription> Client::Driver::stored() const {
  const Lock lock(mutex_);
  return attachment_.stored();
}

Result<> Client::Driver::resume() {
  if (!is_durable()) return bad_input("only a durable subscriber can resume");
  const Lock lock(mutex_);
  if (failure_) return *failure_;
  schedule_flush();
  return attachment_.resume();
}

void Client::Driver::confirm(std::uint64_t number) {
  const Lock lock(mutex_);
  if (attachment_.confirm(number)) schedule_flush();
}

Result<> Client::Driver::detach(Time deadline) {
  if (!is_durable()) return {};
  if (loop_.runs_on_this_thread()) return inside_handler("detach");
  // On the client's thread, no handler is half way.
  loop_.post([this] {
    {
      const Lock lock(mutex_);
      attachment_.detach();
    }
    changed_.notify_all();
    connection_.flush();
  });
  Lock lock(mutex_);
  return wait(lock, [&] { return attachment_.has_detached(); }, deadline);
}

void Client::Driver::close() {
  fail(failure("the client is closed"));
  loop_.post([this] {
    connection_.stop();
    report_gap();
    loop_.stop();
  });
  if (!loop_.runs_on_this_thread()) std::call_once(joined_, [this] { thread_.join(); });
}

Result<> Client::Driver::admit(const protocol::Change& change, const protocol::Welcome& welcome) const {
  if (change.label.size() > protocol::longest_label)
    return bad_input("its label is over the limit of {}", format_bytes(protocol::longest_label));
  STREAMHUB_TRY(welcome.limits.admit_filter(change.filter.size()));
  if (!keyring_) return welcome.admit_clear_text();
  STREAMHUB_TRY(filter::SingleFilter::parse(change.filter, welcome.limits));
  return {};
}

std::vector<Result<>> Client::Driver::change(std::vector<Order> orders) {
  const bool waits = !loop_.runs_on_this_thread();
  Lock lock(mutex_);
  const protocol::Welcome welcome = welcome_;
  lock.unlock();
  // Shared, since a caller that stops waiting leaves its orders behind.
  const auto answers = std::make_shared<std::vector<std::optional<Result<>>>>(orders.size());
  std::optional<std::size_t> last_sent;
  for (std::size_t index = 0; index < orders.size(); ++index) {
    const protocol::Change& change = orders[index].change;
    if (Result<> admitted = admit(change, welcome); !admitted) {
      (*answers)[index] = std::move(admitted);
      continue;
    }
    if (!waits && change.kind == protocol::Change::Kind::unsubscribe) book_.mute(change.subscription);
    last_sent = index;
    orders[index].done = [this, answers, index, waits, subscription = change.subscription](Result<> outcome) {
      if (!waits && !outcome && options_.on_refusal) options_.on_refusal(subscription, outcome.error());
      const Lock answering(mutex_);
      (*answers)[index] = std::move(outcome);
    };
  }
  loop_.post([this, orders = std::move(orders)]() mutable {
    for (Order& order : orders) {
      if (order.change.kind == protocol::Change::Kind::unsubscribe) book_.mute(order.change.subscription);
      if (order.done) book_.submit(std::move(order));
    }
    connection_.flush();
  });

  lock.lock();
  const Result<> waited =
      wait(lock, [&] { return !last_sent || (waits ? (*answers)[*last_sent].has_value() : !failure_); });
  std::vector<Result<>> outcomes;
  outcomes.reserve(answers->size());
  for (const auto& answer : *answers) outcomes.push_back(answer.value_or(waited));
  return outcomes;
}

Result<> Client::Driver::publish(EventView event, const MarkingBytes& marking) {
  if (!keyring_) return enqueue(event, event.bytes(), marking);
  const Time now = Clock::now();
  const bool announces = now >= next_announcement_.load();
  const auto encrypted = keyring_->encrypt_event(event, limits(), announces);
  if (!encrypted) return encrypted.error();
  if (announces) next_announcement_ = now + announcement_interval;
  return enqueue(event, encrypted->view().bytes(), marking);
}

Result<> Client::Driver::enqueue(EventView event, std::string_view sent, const MarkingBytes& marking) {
  Lock lock(mutex_);
  if (!keyring_) STREAMHUB_TRY(welcome_.admit_clear_text());
  if (publications_->cost() >= welcome_.window) {
    if (!loop_.runs_on_this_thread()) {
      // Waiting for some room, not just any, lets frames fill again.
      STREAMHUB_TRY(wait(lock, [&] { return publications_->cost() <= welcome_.window / 4 * 3; }));
    } else if (publications_->cost() / handler_overdraft >= welcome_.window) {
      return failure("too much is unacknowledged, and publish cannot wait inside a handler");
    }
  }
  if (failure_) return *failure_;
  publications_->push(event, sent, marking);
  schedule_flush();
  return {};
}

Result<> Client::Driver::flush(Time deadline) {
  if (loop_.runs_on_this_thread()) return inside_handler("flush");
  Lock lock(mutex_);
  if (!publications_) return {};
  const auto is_through = [this, mark = publications_->mark(), last_call = last_call_] {
    return publications_->is_acknowledged(mark) && (open_calls_.empty() || *open_calls_.begin() > last_call);
  };
  return wait(lock, is_through, deadline);
}

Result<std::string> Client::Driver::command(std::vector<std::string> words) {
  if (loop_.runs_on_this_thread()) return inside_handler("status");
  const Lock one_at_a_time(commanding_);
  Lock lock(mutex_);
  const std::uint64_t request = ++status_wanted_.request;
  status_wanted_.command = std::move(words);
  schedule_flush();
  STREAMHUB_TRY(wait(lock, [&] { return status_.request >= request; }));
  return status_.json;
}

std::uint64_t Client::Driver::unacknowledged() const {
  const Lock lock(mutex_);
  return publications_->unacknowledged();
}

protocol::Welcome Client::Driver::welcome() const {
  const Lock lock(mutex_);
  return welcome_;
}

Limits Client::Driver::limits() const {
  const Lock lock(mutex_);
  return welcome_.limits;
}

Result<> Client::Driver::wait(Lock& lock, const std::function<bool()>& condition, Time deadline) {
  changed_.wait_until(lock, deadline, [&] { return condition() || failure_; });
  if (condition()) return {};
  return failure_.value_or(failure("the server did not answer in time"));
}

void Client::Driver::schedule_flush() {
  if (!std::exchange(flush_scheduled_, true)) loop_.post([this] { connection_.flush(); });
}

void Client::Driver::fail(const Error& error) {
  const Lock lock(mutex_);
  if (!failure_) failure_ = error;
  changed_.notify_all();
}

}  // namespace streamhub
