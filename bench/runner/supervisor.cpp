#include "bench/runner/supervisor.h"

#include <algorithm>
#include <csignal>
#include <deque>

#include "bench/runner/watch.h"

namespace graphbench::runner {
namespace {

/// Sleeps until `wake` or until one of the watches has something to do, and lets each take a step.
void wait_and_step(const std::vector<Watch*>& watches, Interrupts& interrupts,
                   Nanoseconds wake = INT64_MAX) {
  std::vector<pollfd> watched;
  for (const Watch* watch : watches) {
    watch->add_descriptors(watched);
    wake = std::min(wake, watch->wake_time());
  }
  watched.push_back({interrupts.descriptor(), POLLIN, 0});
  const Nanoseconds wait = std::max<Nanoseconds>(wake - monotonic_now(), 0);
  if (poll(watched.data(), watched.size(),
           static_cast<int>((wait + kMillisecond - 1) / kMillisecond)) < 0) {
    if (errno != EINTR) check_system(-1, "poll");
    return;
  }
  for (std::size_t i = 0; i < watches.size(); ++i) {
    watches[i]->step(std::span(watched).subspan(i * Watch::kDescriptors, Watch::kDescriptors));
    if (watched.back().revents != 0) watches[i]->interrupt(interrupts.received());
  }
}

}  // namespace

std::vector<Transcript> supervise(const Command& command, const Supervision& supervision,
                                  Interrupts& interrupts) {
  if (const int signal = interrupts.received()) {
    return {Transcript{.ending = {Ending::Kind::interrupted, signal}}};
  }
  std::deque<Watch> watches;
  std::vector<Watch*> active;
  do {
    active.push_back(&watches.emplace_back(command, supervision));
  } while (std::ssize(watches) < supervision.copies);
  while (!active.empty()) {
    wait_and_step(active, interrupts);
    std::erase_if(active, [](const Watch* watch) { return watch->is_over(); });
  }
  std::vector<Transcript> transcripts;
  transcripts.reserve(watches.size());
  for (Watch& watch : watches) transcripts.push_back(watch.finish(interrupts.received()));
  return transcripts;
}

struct Background::State {
  State(const Command& command, Interrupts& signals)
      : interrupts(signals), watch(command, supervision) {}

  /// Its owner's patience bounds each wait.
  Supervision supervision{.phase_timeout = 2'000'000 * kSecond};
  Interrupts& interrupts;
  Watch watch;
};

Background::Background(const Command& command, Interrupts& interrupts)
    : state_(std::make_unique<State>(command, interrupts)) {}

Background::~Background() = default;

void Background::follow(Nanoseconds patience,
                        const std::function<bool(const Transcript&)>& is_enough) {
  const Nanoseconds until = monotonic_now() + patience;
  while (!is_over() && state_->interrupts.received() == 0) {
    wait_and_step({&state_->watch}, state_->interrupts, until);
    if (monotonic_now() >= until || (is_enough && is_enough(so_far()))) return;
  }
}

const Transcript& Background::so_far() const {
  return state_->watch.so_far();
}

bool Background::is_over() const {
  return state_->watch.is_over();
}

Transcript Background::stop() {
  state_->watch.interrupt(SIGKILL);
  while (!is_over()) wait_and_step({&state_->watch}, state_->interrupts);
  return state_->watch.finish(0);
}

}  // namespace graphbench::runner
