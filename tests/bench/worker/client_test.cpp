// --ready and --client, with a real HTTP server on loopback.
#include "support/shell_words.h"
#include "tests/harness/user_program.h"

namespace graphbench::test {
namespace {

constexpr const char* kPython = "/usr/bin/python3";

// It buffers its output, colours it, and warms up with what looks like its steps.
constexpr const char* kServer = R"(import ctypes, http.server, os, sys, time
cu = ctypes.CDLL("libcuda.so.1")
cu.cuInit(0), cu.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_size_t()), 0)
def step():
    cu.cuLaunchKernel(1, 1, 1, 1, 1, 1, 1, 0, None, None, None)
    cu.cuCtxSynchronize()
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/crash": os.abort()
        step()
        self.send_response(200), self.end_headers()
for _ in range(50): step()
time.sleep(0.3)
server = http.server.HTTPServer(("127.0.0.1", 0), Handler, bind_and_activate=False)
server.server_bind()
with open(sys.argv[1], "w") as port: port.write(str(server.server_port))
server.server_activate()
print("\x1b[32mnow\x1b[0m serving")
server.serve_forever()
)";

constexpr const char* kClient = R"(import http.client, sys
for _ in range(20):
    connection = http.client.HTTPConnection("127.0.0.1", int(open(sys.argv[1]).read()))
    connection.request("GET", sys.argv[2])
    assert connection.getresponse().status == 200 and sys.argv[2] == "/", "a wrong answer"
)";

class Client : public UserProgramTest {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "Python cannot load a sanitized tap";
#endif
  }

  [[nodiscard]] std::string client_flag(const std::string& path = "/") const {
    return "--client=" +
           join_words({kPython, scratch.write("client.py", kClient), scratch.path("port"), path});
  }

  [[nodiscard]] Finished serve(const Arguments& flags) const {
    return run(Arguments{kUseFakeDriver, "--profilers=none", "--benchmark_repetitions=1"} + flags +
               Arguments{"--", kPython, scratch.write("server.py", kServer), scratch.path("port")});
  }

  [[nodiscard]] std::string error() const {
    return first_error("Program/Total/profiler:none");
  }
};

TEST_F(Client, RunsOnceTheServerSaysItIsReadyOrListensAndThenTheServerIsStopped) {
  for (const Arguments& ready : {Arguments{"--ready=^now serving$"}, Arguments{}}) {
    const Finished finished = serve(ready + Arguments{client_flag()});
    ASSERT_EQ(finished.status, 0) << finished.err;
    // A pause in the first steps counts as the end of a warm-up.
    EXPECT_NEAR(sample("Step").at("iterations").get<double>(), 19, 1);
    EXPECT_EQ(sample("Count/of:syncs").at("real_time"), 70);
    EXPECT_GT(milliseconds("Ready"), 300);
    EXPECT_LT(milliseconds("Steady"), milliseconds("Client"));
    EXPECT_LT(milliseconds("Ready") + milliseconds("Client"), milliseconds("Total"));
  }
}

TEST_F(Client, ThatFailsIsAFailureAndSoIsAServerThatCrashesOrIsNeverReady) {
  EXPECT_EQ(serve({client_flag("/wrong")}).status, 1);
  EXPECT_THAT(error(), HasSubstr("exited in phase Client: status 1"));
  EXPECT_THAT(sample("Total").at("error_stderr").get<std::string>(), HasSubstr("a wrong answer"));
  EXPECT_EQ(serve({client_flag("/crash")}).status, 1);
  EXPECT_THAT(error(), HasSubstr("SIGABRT"));
  EXPECT_EQ(serve({"--client=sleep 60", "--timeout=2"}).status, 1);
  EXPECT_THAT(error(), HasSubstr("hung in phase Client"));
  EXPECT_EQ(serve({client_flag(), "--ready=never", "--timeout=1"}).status, 1);
  EXPECT_THAT(error(), HasSubstr("no line of its output matched --ready"));
  EXPECT_EQ(measure({"--client=true", "--profilers=none"}, {"start"}).status, 1);
  EXPECT_THAT(error(), HasSubstr("never listened"));
}

TEST_F(Client, BadFlagsAreRefused) {
  for (const Arguments& flags : {Arguments{"--client="},
                                 {"--client=no-such-program"},
                                 {"--ready=("},
                                 {"--client=true", "--duration=1"}})
    EXPECT_EQ(serve(flags).status, 2) << flags.front();
}

TEST_F(Client, AbNamesTheNewWaitThoughTheOldOneHasMovedAndReadsAlmostAlike) {
  std::string changed = kServer;
  changed.insert(changed.find("    cu.cuCtxSynchronize"), "    cu.cuStreamSynchronize(None)\n");
  const auto server = [&](const std::string& name, const std::string& text) {
    return join_words({kPython, scratch.write(name, text), scratch.path("port")});
  };
  const Finished finished = run_program(
      {kGraphbench, "ab", server("old/server.py", kServer), server("new/server.py", changed),
       kUseFakeDriver, client_flag(), "--benchmark_filter=Count", "--benchmark_repetitions=1",
       "--benchmark_out=" + scratch.path()});
  EXPECT_THAT(finished.out,
              testing::StartsWith(
                  "FAIL: waits for the GPU rose from 1 to 2 a step. New at server.py:6.\n"));
}

}  // namespace
}  // namespace graphbench::test
