#include "tools/units/unit_keeper.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace streamhub::tools {
namespace {

using namespace operators::units;

/// ZooKeeper must be able to list them in one answer.
constexpr std::size_t most_deployments = 16'384;

std::string name_of(const Deployment& record) { return fmt::format("{:020}", record.serial); }

Result<std::uint16_t> slice_for(std::string_view word, const std::string& service, std::uint16_t slices) {
  if (word.empty()) return static_cast<std::uint16_t>(security::Digest::of(service).prefix() % slices);
  std::uint16_t slice = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), slice);
  if (error == std::errc() && end == word.end() && slice < slices) return slice;
  return bad_input("there is no slice {} of units; they are numbered from 0 to {} (slices.units)", excerpt(word),
                   slices - 1);
}

}  // namespace

UnitKeeper::UnitKeeper(std::unique_ptr<Cabinet> cabinet, Bulletin& bulletin, std::uint16_t slices, bool runs_units,
                       Ports ports)
    : cabinet_(std::move(cabinet)),
      bulletin_(bulletin),
      slices_(slices),
      runs_units_(runs_units),
      ports_(std::move(ports)) {
  cabinet_->set_watcher([this] {
    is_stale_ = true;
    advance();
  });
}

void UnitKeeper::carry_out(const security::Standing& caller, std::vector<std::string> words, Done done) {
  orders_.push_back({caller, std::move(words), std::move(done)});
  is_stale_ = true;
  advance();
}

void UnitKeeper::advance() {
  const std::uint64_t reading = bulletin_.readings_asked();
  if (is_busy_ || (!is_stale_ && reading == last_reading_ && orders_.empty())) return;
  is_busy_ = true;
  is_stale_ = false;
  cabinet_->list([this, reading](const auto& names) { on_listed(names, reading); });
}

void UnitKeeper::on_listed(const Result<std::vector<std::string>>& names, std::uint64_t reading) {
  if (!names) {
    fail_reading(names.error());
    return;
  }
  const std::set<std::string> listed(names->begin(), names->end());
  std::erase_if(records_, [&](const auto& entry) { return !listed.contains(entry.first); });
  std::vector<std::string> unread;
  std::ranges::copy_if(listed, std::back_inserter(unread), [&](const auto& name) { return !records_.contains(name); });
  read_next(std::move(unread), reading);
}

void UnitKeeper::read_next(std::vector<std::string> unread, std::uint64_t reading) {
  if (unread.empty()) {
    post(reading);
    return;
  }
  const std::string name = std::move(unread.back());
  unread.pop_back();
  cabinet_->get(name, [this, name, unread = std::move(unread), reading](const auto& bytes) mutable {
    if (!bytes) {
      fail_reading(bytes.error());
      return;
    }
    const auto deployed = std::make_shared<Deployed>();
    auto record = *bytes ? Deployment::load(**bytes) : Error();
    if (record) record->slice %= slices_;  // `serve` may have had more before
    if (record) deployed->record = std::make_shared<Deployment>(std::move(*record));
    if (!record && *bytes)
      ports_.warn(fmt::format("the deployment {} cannot be used: {}", name, record.error().message));
    const auto compile = [deployed, &bulletin = bulletin_, compiles = runs_units_] {
      if (deployed->record && compiles) deployed->program = bulletin.compile(deployed->record->module);
    };
    ports_.in_background(compile, [this, name, deployed, unread = std::move(unread), reading]() mutable {
      records_[name] = std::move(*deployed);
      read_next(std::move(unread), reading);
    });
  });
}

void UnitKeeper::post(std::uint64_t reading) {
  auto catalogue = std::make_shared<Catalogue>();
  catalogue->reading = last_reading_ = reading;
  for (const auto& [name, deployed] : records_) {
    if (!deployed.record) continue;
    catalogue->deployments[deployed.record->full_name()] = deployed;
    catalogue->latest_serial = deployed.record->serial;
  }
  bulletin_.post(std::move(catalogue));
  has_read_ = true;
  ports_.on_change();
  if (after_reading_) std::exchange(after_reading_, {})();
  if (!orders_.empty()) {
    begin(orders_.front());
    return;
  }
  is_busy_ = false;
  advance();
}

void UnitKeeper::fail_reading(const Error& cause) {
  if (after_reading_) std::exchange(after_reading_, {})();
  for (const Order& order : std::exchange(orders_, {})) order.done(cause);
  is_busy_ = false;
  is_stale_ = true;
}

void UnitKeeper::begin(const Order& order) {
  const std::vector<std::string>& words = order.words;
  if (words.size() == 3 && words[1] == "stop") {
    std::vector<std::string> names = records_of(words[2]);
    if (names.empty()) {
      finish(bad_input("no unit {} is deployed", excerpt(words[2], 200)));
      return;
    }
    erase(std::move(names), "{}");
    return;
  }
  auto record = record_for(order);
  if (!record) {
    finish(record.error());
    return;
  }
  deploy(std::move(*record));
}

Result<Deployment> UnitKeeper::record_for(const Order& order) const {
  const std::vector<std::string>& words = order.words;
  if (words.size() != 7 || words[1] != "deploy") return bad_input("this server does not know that command");
  const std::string& service = order.caller.service;
  STREAMHUB_TRY(check_unit_name(words[2]));
  const auto slice = slice_for(words[3], service, slices_);
  if (!slice) return slice.error();
  if (words[5].size() > largest_arguments)
    return bad_input("the arguments may have at most {}", format_bytes(largest_arguments / 2));
  const auto arguments = Event::from_json(words[5]);
  if (!arguments) return arguments.error().at("the arguments");
  if (arguments->view().bytes().size() > largest_arguments)
    return bad_input("the arguments may have at most {}", format_bytes(largest_arguments / 2));
  if (words[6].size() > largest_module) return bad_input("a module may have at most {}", format_bytes(largest_module));

  const std::shared_ptr<const security::Rules> rules = bulletin_.news().rules;
  std::uint64_t serial = static_cast<std::uint64_t>(bulletin_.options().access.date().count());
  std::set<std::string_view> others;
  for (const auto& [name, deployed] : records_) {
    if (!deployed.record) continue;
    serial = std::max(serial, deployed.record->serial + 1);
    if (deployed.record->service == service && deployed.record->name != words[2]) others.insert(deployed.record->name);
  }
  if (!rules->is_open() && others.size() >= rules->service(service).quotas.units)
    return failure("the service {} has deployed all the units that it may (services.{}.units)", excerpt(service),
                   service);
  if (records_.size() >= most_deployments)
    return failure("a cluster may have at most {} deployments", format_count(most_deployments));
  return Deployment{service,
                    words[2],
                    std::max<std::uint64_t>(serial, 1),
                    order.caller.address,
                    *slice,
                    words[4] == "template",
                    std::string(arguments->view().bytes()),
                    words[6]};
}

/// A module that cannot run replaces nothing.
void UnitKeeper::deploy(Deployment record) {
  const auto deployed = std::make_shared<Deployed>(Deployed{std::make_shared<Deployment>(std::move(record))});
  const auto compile = [deployed, &bulletin = bulletin_] {
    deployed->program = bulletin.compile(deployed->record->module);
  };
  ports_.in_background(compile, [this, deployed] {
    if (!deployed->program) {
      finish(deployed->program.error().at("the module"));
      return;
    }
    const std::string name = name_of(*deployed->record);
    cabinet_->put(name, deployed->record->save(), [this, deployed, name](const Result<>& stored) {
      if (!stored) {
        finish(stored.error());
        return;
      }
      std::vector<std::string> earlier = records_of(deployed->record->full_name());
      records_[name] = *deployed;
      erase(std::move(earlier),
            Event{{"serial", deployed->record->serial}, {"slice", deployed->record->slice}}.view().json());
    });
  });
}

/// The oldest first, so that none comes back to life.
void UnitKeeper::erase(std::vector<std::string> names, const std::string& answer) {
  if (names.empty()) {
    finish(answer);
    return;
  }
  const std::string first = std::move(names.front());
  names.erase(names.begin());
  cabinet_->erase(first, [this, names = std::move(names), answer](const Result<>& erased) {
    if (!erased) {
      finish(erased.error());
      return;
    }
    erase(names, answer);
  });
}

void UnitKeeper::finish(Result<std::string> outcome) {
  after_reading_ = [done = std::move(orders_.front().done), outcome = std::move(outcome)] { done(outcome); };
  orders_.pop_front();
  // Going round keeps a long queue of orders off the stack.
  ports_.in_background([] {},
                       [this] {
                         is_busy_ = false;
                         is_stale_ = true;
                         advance();
                       });
}

std::vector<std::string> UnitKeeper::records_of(std::string_view full_name) const {
  std::vector<std::string> names;
  for (const auto& [name, deployed] : records_) {
    if (deployed.record && deployed.record->full_name() == full_name) names.push_back(name);
  }
  return names;
}

}  // namespace streamhub::tools
