// The manual's commands and links, in a checkout and in an installation.
#include "analysis/formats/text_file.h"
#include "support/pattern.h"
#include "support/strings.h"
#include "tests/install/installed.h"

namespace graphbench::test {
namespace {

using Path = std::filesystem::path;

std::vector<Path> pages_under(const Path& root) {
  std::vector<Path> pages = {root / "README.md", root / "CHANGELOG.md"};
  if (exists(root / "results")) pages.push_back(root / "results/README.md");
  for (const auto& entry : std::filesystem::directory_iterator(root / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  return pages;
}

struct PageParts {
  std::vector<std::string> shell_lines;
  std::vector<std::string> links;
  std::vector<std::string> anchors;
};

/// As GitHub makes it.
std::string anchor_of(const std::string& heading) {
  std::string anchor;
  for (const unsigned char each : heading.substr(heading.find(' ') + 1)) {
    if (std::isalnum(each) != 0 || each == '-' || each == '_' || each == ' ')
      anchor += each == ' ' ? '-' : static_cast<char>(std::tolower(each));
  }
  return anchor;
}

PageParts parts_of(const Path& page) {
  static const Pattern link(R"re((\]\(|src=")([^)"]+))re");
  PageParts parts;
  std::string fence;
  for (const std::string& line : split(read_text_file(page), '\n')) {
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
    } else if (fence == "```sh") {
      parts.shell_lines.push_back(line);
    } else if (fence.empty() && line.starts_with('#')) {
      parts.anchors.push_back(anchor_of(line));
    } else if (fence.empty()) {
      std::string_view rest = line;
      for (Pattern::Match match; !(match = link.find(rest)).empty();) {
        if (!match[2].starts_with("https:")) parts.links.emplace_back(match[2]);
        rest.remove_prefix(match[2].data() - rest.data());
      }
    }
  }
  return parts;
}

void expect_no_dead_link(const Path& root) {
  int checked = 0;
  for (const Path& page : pages_under(root)) {
    for (const std::string& link : parts_of(page).links) {
      const std::vector<std::string> pieces = split(link, '#');
      const Path target = pieces[0].empty() ? page : page.parent_path() / pieces[0];
      ++checked;
      EXPECT_TRUE(exists(target)) << page << ": " << link;
      if (pieces.size() > 1 && exists(target)) {
        EXPECT_THAT(parts_of(target).anchors, Contains(pieces[1])) << page << ": " << link;
      }
    }
  }
  EXPECT_GT(checked, 100);
}

class Manual : public Installed {
 protected:
  /// Makes the files that the examples name, from real results.
  void add_example_files() {
    const std::string run =
        read_text_file(GRAPHBENCH_SOURCE "/results/h200/580.178.04/ab-connections-a.json");
    for (const char* name : {"before.json", "after.json", "run.json", "runs/1.json", "fleet/1.json",
                             "crashes-before.json", "crashes-after.json", "old/node1.0.json",
                             "new/node1.0.json", "graphbench-out/run.json"})
      scratch.write(name, run);
    scratch.write("model.json", read_text_file(GRAPHBENCH_SOURCE "/recordings/llama.json"));
  }

  /// Runs those that need no GPU. Of the others, --help must know every flag.
  void try_commands(const Path& root) {
    static const Pattern ours("^(\\./)?graphbench(-ci)? ([a-z]*)");
    static const Pattern needs_no_gpu("^(compare|report|history|fleet|export|accept)$");
    add_example_files();
    int ran = 0;
    for (const Path& page : pages_under(root)) {
      for (const std::string& line : parts_of(page).shell_lines) {
        const Pattern::Match match = ours.find(line);
        if (match.empty()) continue;
        if (!needs_no_gpu.is_in(match[3])) {
          expect_known_flags(line, shell(std::string(match[0]) + " --help").out);
          continue;
        }
        const Finished finished = shell(line);
        EXPECT_THAT(finished.status, testing::AnyOf(0, 1, 3)) << line << "\n" << finished.err;
        ++ran;
      }
    }
    EXPECT_GT(ran, 10);
  }

 private:
  Finished shell(const std::string& line) {
    return run_program({"bash", "-c", R"(cd "$0" && PATH=$1:$PATH && eval "$2")", scratch.path(),
                        path("bin"), line});
  }

  static void expect_known_flags(const std::string& line, const std::string& help) {
    EXPECT_THAT(help, HasSubstr("--help")) << line;
    for (const std::string& word : split(line, ' ')) {
      if (word == "--" || word == "#") return;
      if (word.starts_with("--")) {
        EXPECT_THAT(help, HasSubstr(word.substr(0, word.find('=')))) << line;
      }
    }
  }
};

TEST_F(Manual, HoldsInACheckout) {
  std::filesystem::create_symlink(path("bin/graphbench"), scratch.path("graphbench"));
  std::filesystem::create_symlink(GRAPHBENCH_SOURCE "/results", scratch.path("results"));
  expect_no_dead_link(GRAPHBENCH_SOURCE);
  try_commands(GRAPHBENCH_SOURCE);
}

TEST_F(Manual, HoldsInAnInstallation) {
  const Path root = path("share/doc/graphbench");
  expect_no_dead_link(root);
  try_commands(root);
  EXPECT_THAT(parts_of(root / "README.md").shell_lines,
              Not(Contains(testing::ContainsRegex("tools/|\\./graphbench"))));
}

}  // namespace
}  // namespace graphbench::test
