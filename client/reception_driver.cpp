// What the client does when its connection opens, brings a message or ends. All of it runs on the client's thread.

#include <cstdio>

#include "client/protocol/codec.hpp"
#include "client/session_driver.hpp"
#include "common/overloaded.hpp"

namespace streamhub {

protocol::Hello Client::Driver::hello() {
  protocol::Hello hello{.session = session_,
                        .channel = options_.channel,
                        .token = options_.token,
                        .on_slow = options_.on_slow,
                        .conflate_by = options_.conflate_by,
                        .durable = options_.durable,
                        .process = options_.process,
                        .takes_replies = options_.takes_replies,
                        .holds_events = options_.holds_events};
  const Lock lock(mutex_);
  hello.clearance = clearance_;
  // A durable subscriber without subscriptions ends with its connection.
  if (!book_.is_empty()) hello.epoch = attachment_.epoch();
  if (publications_) hello.resend_age = publications_->rewind(Clock::now());
  return hello;
}

Result<> Client::Driver::on_welcome(const protocol::Welcome& welcome) {
  if (keyring_ && welcome.encryption != keyring_->scheme()) {
    return bad_input("the key is for {0}, and the channel {1} is {2}; it needs library = \"{0}\" in the configuration",
                     keyring_->scheme(), excerpt(options_.channel),
                     welcome.encryption.empty() ? "not encrypted" : "encrypted with " + excerpt(welcome.encryption));
  }
  // What waits for this connection was accepted for a clear channel.
  const bool was_clear = publications_ && welcome_.encryption.empty();  // only this thread sets them
  if (!keyring_ && (is_durable() || was_clear)) STREAMHUB_TRY(welcome.admit_clear_text());
  if (encrypted_) encrypted_->on_welcome(welcome.limits);
  status_sent_ = 0;
  if (publications_ && options_.on_reconnect) options_.on_reconnect();  // only this thread sets it
  const Lock lock(mutex_);
  welcome_ = welcome;
  if (!publications_) publications_.emplace(options_.ordering, welcome.lanes, session_.second, keyring_.has_value());
  return {};
}

Result<> Client::Driver::on_message(protocol::ServerMessage& message) {
  const Overloaded cases{
      [&](protocol::Notify& notify) { return on_notify(notify); },
      [&](protocol::Attached& attached) { return on_attached(attached); },
      [&](const protocol::Gap& gap) {
        on_gap(gap);
        return Result<>();
      },
      [&](const protocol::Conflated& conflated) {
        if (options_.on_conflation) options_.on_conflation(conflated.count);
        return Result<>();
      },
      [&](const protocol::Confirmed& confirmed) {
        const Lock lock(mutex_);
        attachment_.on_confirmed(confirmed);
        return Result<>();
      },
      [&](const protocol::Changed& reply) {
        auto handled = book_.on_changed(reply);
        if (!book_.is_restoring()) report_gap();
        return handled;
      },
      [&](const protocol::Acknowledge& acknowledgement) {
        const Lock lock(mutex_);
        publications_->acknowledge(acknowledgement);
        return Result<>();
      },
      [&](protocol::Status& status) {
        const Lock lock(mutex_);
        status_ = std::move(status);
        return Result<>();
      },
      [&](protocol::Answer& answer) {
        calls_.on_answer(std::move(answer));
        return Result<>();
      },
      [](const auto&) { return Result<>(); },
  };
  return std::visit(cases, message);
}

Result<> Client::Driver::on_notify(protocol::Notify& notify) {
  if (is_durable()) {
    const Lock lock(mutex_);
    if (!attachment_.take(notify.first_number + notify.sizes.size() - 1)) return {};
  }
  if (options_.takes_replies) return book_.deliver(notify, [this](const Notification& one) { take_reply(one); });
  STREAMHUB_TRY(book_.deliver(notify, options_.on_notification));
  if (encrypted_ && is_durable()) {
    const Lock lock(mutex_);
    attachment_.pass_over_after(encrypted_->last_delivered());
    encrypted_->note_handled(attachment_.handled());
  }
  return {};
}

Result<> Client::Driver::on_attached(protocol::Attached& attached) {
  Lock lock(mutex_);
  if (encrypted_) encrypted_->on_attached(attached);
  if (encrypted_ && !attachment_.has_attached()) {
    auto renewals = encrypted_->adopt(attached.subscriptions);
    if (!renewals) return renewals.error();
    for (protocol::Change& renewal : *renewals) renewals_.push_back({std::move(renewal)});
  }
  if (!attachment_.has_attached()) book_.remember(attached.subscriptions);
  subscriptions_ = std::max(subscriptions_, static_cast<std::uint32_t>(attached.last_subscription));
  const bool is_whole = attachment_.on_attached(std::move(attached));
  lock.unlock();
  if (!is_whole) report({"the server has an older state of this durable subscriber than it had before"});
  return {};
}

void Client::Driver::on_gap(const protocol::Gap& gap) {
  if (is_durable()) {
    const Lock lock(mutex_);
    if (!attachment_.take(gap.number)) return;
    if (encrypted_) encrypted_->note_gap(gap.number);
  }
  if (!book_.is_restoring()) report({gap.reason, {}, gap.number});
}

void Client::Driver::on_idle() {
  changed_.notify_all();
  if (options_.on_idle) options_.on_idle();
  if (!is_durable() || options_.confirm_explicitly) return;
  const Lock lock(mutex_);
  attachment_.confirm(UINT64_MAX);
}

std::string Client::Driver::output() {
  std::string out;
  book_.encode_request(out);
  calls_.encode_unsent(out);
  const Lock lock(mutex_);
  if (status_wanted_.request > std::max(status_sent_, status_.request)) {
    status_sent_ = status_wanted_.request;
    protocol::encode(out, status_wanted_);
  }
  attachment_.encode(out);
  publications_->encode_unsent(out, Clock::now());
  // The end of a write asks for more output by itself.
  flush_scheduled_ = !out.empty();
  return out;
}

void Client::Driver::on_lost(const Error& error) {
  open_gap(error);
  if (options_.on_disconnect) options_.on_disconnect(error);
}

void Client::Driver::on_given_up(const Error& error) {
  open_gap(error);
  report_gap();
  const bool was_connected = has_connected();  // only this thread changes that
  fail(error);
  if (was_connected && options_.on_failure) options_.on_failure(error);
}

void Client::Driver::open_gap(const Error& error) {
  book_.rewind(is_durable());
  calls_.rewind();
  {
    const Lock lock(mutex_);
    attachment_.rewind();
  }
  if (book_.is_restoring() && !open_gap_) open_gap_ = {Clock::now(), error.message};
}

void Client::Driver::report_gap() {
  if (!open_gap_) return;
  const Gap gap{open_gap_->second, Clock::now() - open_gap_->first};
  open_gap_.reset();
  report(gap);
}

void Client::Driver::report(const Gap& gap) const {
  if (options_.on_gap) {
    options_.on_gap(gap);
  } else {
    fmt::print(stderr, "streamhub: notifications may have been lost: {}\n", gap.reason);
  }
}

}  // namespace streamhub
