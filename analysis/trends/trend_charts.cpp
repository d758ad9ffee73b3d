#include "analysis/trends/trend_charts.h"

#include <algorithm>
#include <cmath>

#include "model/replay.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

using report::html;
using report::Html;

constexpr double kChartLeft = 124;
constexpr double kChartWidth = 780;
constexpr double kChartTop = 16;
constexpr double kChartHeight = 200;

struct ChartPoint {
  double place = 0;
  MedianInterval time;
};

/// If there are more runs than `most`, neighbouring runs share a point, whose band covers all their
/// intervals.
std::vector<ChartPoint> chart_points(const RunList& runs, const std::string& row,
                                     std::size_t most) {
  const std::size_t stride = (runs.size() + most - 1) / most;
  std::vector<ChartPoint> points;
  for (std::size_t first = 0; first < runs.size(); first += stride) {
    std::vector<double> medians;
    ChartPoint point{static_cast<double>(first), {0, INFINITY, 0}};
    for (std::size_t run = first; run < std::min(first + stride, runs.size()); ++run) {
      const RowDigest* found = runs[run]->find_timed(row);
      if (found == nullptr) continue;
      medians.push_back(found->time.median);
      point.time = {median(medians), std::min(point.time.low, found->time.low),
                    std::max(point.time.high, found->time.high)};
    }
    if (!medians.empty()) points.push_back(point);
  }
  return points;
}

Html trend_chart(const RunList& runs, const std::string& row, Unit unit, const ChartMarks& marks,
                 std::size_t most_points) {
  const std::vector<ChartPoint> points = chart_points(runs, row, most_points);
  double low = INFINITY;
  double high = 0;
  for (const ChartPoint& point : points) {
    low = std::min(low, point.time.low);
    high = std::max(high, point.time.high);
  }
  // An axis of at least 10% keeps noise from looking like a change.
  const double span = std::max(std::log(high / low), 0.1);
  const double top = std::log(low * high) / 2 + span / 2;
  const auto x = [&](double place) {
    return std::lround(kChartLeft +
                       kChartWidth * place / std::max(static_cast<double>(runs.size()) - 1, 1.0));
  };
  const auto at = [&](const ChartPoint& point, double time) {
    return fmt::format("{} {} ", x(point.place),
                       std::lround(kChartTop + kChartHeight * (top - std::log(time)) / span));
  };
  std::string line;
  std::string band;
  for (const ChartPoint& point : points) {
    line += at(point, point.time.median);
    band += at(point, point.time.high);
  }
  std::for_each(points.rbegin(), points.rend(),
                [&](const ChartPoint& point) { band += at(point, point.time.low); });
  const auto uprights = [&](const std::set<std::size_t>& places, const char* kind) {
    std::set<long> columns;
    for (const std::size_t place : places) columns.insert(x(static_cast<double>(place)));
    std::string path;
    for (const long column : columns) path += fmt::format("M{} 8v216", column);
    return path.empty() ? Html() : html(R"(<path class="{}" d="{}"/>)", kind, path);
  };
  const auto own = marks.rows.find(row);
  return html(
      R"(<figure><figcaption>{0}</figcaption><svg class=trend viewBox="0 0 920 262" role="img" aria-label="{0}">)"
      R"(<path class="s0 band" d="M{1}z"/>{3}{4}<path class="s0 line" d="M{2}h0"/>)"
      R"(<text x="112" y="26" text-anchor="end">{5}</text><text x="112" y="222" text-anchor="end">{6}</text>)"
      R"(<text x="124" y="252">{7}</text><text x="904" y="252" text-anchor="end">{8}</text></svg></figure>)"
      "\n",
      row, band, line, uprights(marks.drivers, "driver"),
      own != marks.rows.end() ? uprights(own->second, "step") : Html(),
      value_text(unit, std::exp(top)), value_text(unit, std::exp(top - span)), marks.first,
      marks.last);
}

}  // namespace

std::vector<std::string> rows_by_interest(const RunList& runs) {
  const std::map<std::string, Metric> metrics = metrics_by_name(runs);
  std::vector<std::string> rows;
  for (const auto& entry : metrics) {
    const auto has_time = [&](const RunDigest* run) {
      return run->find_timed(entry.first) != nullptr;
    };
    if (std::ranges::any_of(runs, has_time)) rows.push_back(entry.first);
  }
  std::ranges::stable_sort(rows, {}, [&](const std::string& row) {
    const Metric& metric = metrics.at(row);
    const auto is_case = [&](const char* name) { return metric.case_name.ends_with(name); };
    const bool is_real = metric.case_name.starts_with(kReplayFamily) || metric.is_of_program();
    const bool is_main = is_case("/LaunchCall") || is_case("/RoundTrip") || is_case("/Total");
    return std::tuple(metric.is_profiled(), !is_main, !is_real, metric.stage != Stage::startup);
  });
  return rows;
}

std::string figures_table(const RunList& runs, bool shows_latest, std::size_t width) {
  constexpr std::size_t kShown = 12;
  const std::vector<std::string> rows = rows_by_interest(runs);
  if (rows.empty()) return "";
  std::vector<Cells> table = {{"", "lowest", "middle", "highest", shows_latest ? "latest" : ""}};
  for (std::size_t index = 0; index < std::min(kShown, rows.size()); ++index) {
    std::vector<double> medians;
    Unit unit = Unit::time;
    for (const RunDigest* run : runs) {
      const RowDigest* found = run->find_timed(rows[index]);
      if (found == nullptr) continue;
      medians.push_back(found->time.median);
      unit = found->metric->unit;
    }
    table.push_back({rows[index], value_text(unit, std::ranges::min(medians)),
                     value_text(unit, median(medians)), value_text(unit, std::ranges::max(medians)),
                     shows_latest ? value_text(unit, medians.back()) : ""});
  }
  const std::string more = rows.size() > kShown
                               ? fmt::format("  and {} (--out=PAGE.html draws them all)\n",
                                             counted(rows.size() - kShown, "more row"))
                               : "";
  return fitted_table(table, "l", width) + more;
}

Html trend_charts(const RunList& runs, const ChartMarks& marks) {
  // These keep a page of hundreds of rows and runs under 5 MB.
  constexpr std::size_t kPointsInAll = 130'000;
  constexpr std::size_t kOpenCharts = 12;
  std::vector<std::string> rows = rows_by_interest(runs);
  std::stable_partition(rows.begin(), rows.end(),
                        [&](const std::string& row) { return marks.rows.contains(row); });
  const std::map<std::string, Metric> metrics = metrics_by_name(runs);
  const std::size_t most_points =
      std::clamp<std::size_t>(kPointsInAll / (rows.size() + 1), 20, 780);
  Html open;
  Html others;
  std::size_t folded = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const bool is_open = index < kOpenCharts || marks.rows.contains(rows[index]);
    (is_open ? open : others) +=
        trend_chart(runs, rows[index], metrics.at(rows[index]).unit, marks, most_points);
    folded += is_open ? 0 : 1;
  }
  if (open.empty()) return open;
  return html("<div class=charts>{}</div>{}", open,
              folded == 0 ? Html()
                          : report::folded(counted(folded, "more row"),
                                           html("<div class=charts>{}</div>", others)));
}

}  // namespace graphbench
