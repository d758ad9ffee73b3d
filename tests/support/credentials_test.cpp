#include "support/credentials.h"

#include <gmock/gmock.h>

#include <random>

#include "support/shell_words.h"

namespace graphbench {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(Credentials, AreMaskedInACommand) {
  const Cases cases = {
      {"prog --api-key=y --steps=3", "prog '--api-key=***' --steps=3"},
      {"prog --password 'two words' in.txt", "prog --password '***' in.txt"},
      {"prog --hf_token abc", "prog --hf_token '***'"},
      {"env AWS_SECRET_ACCESS_KEY=a/b+c prog", "env 'AWS_SECRET_ACCESS_KEY=***' prog"},
      {"--env=HF_TOKEN=x --env=A=b", "'--env=HF_TOKEN=***' --env=A=b"},
      {"prog db.apiKey=x", "prog 'db.apiKey=***'"},
      {"prog postgres://me:p@ss@host/db", "prog 'postgres://me:***@host/db'"},
      {"prog https://me:pa/ss@host/a", "prog 'https://me:***@host/a'"},
      {"prog https://t0ken@host/a", "prog 'https://***@host/a'"},
      {"prog 'https://host/a?x=1&sig=abc&y=2'", "prog 'https://host/a?x=1&sig=***&y=2'"},
      {"curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: Bearer ***' x"},
      {"sh -c 'TOKEN=abc prog -n 2'", "sh -c 'TOKEN=*** prog -n 2'"},
      {R"(prog '{"api_key": "abc", "n": 2}')", R"(prog '{"api_key": "***", "n": 2}')"},
      {"prog hf_" + std::string(34, 'a'), "prog '***'"},
      {"prog --token=abcdefgh --again=abcdefgh", "prog '--token=***' '--again=***'"}};
  for (const auto& [command, expected] : cases) {
    EXPECT_EQ(Credentials().masked_line(command), expected);
    EXPECT_EQ(Credentials().masked_line(expected), expected);
  }
}

TEST(Credentials, WhatOnlyResemblesOneStays) {
  for (const char* command :
       {"prog --max-tokens=128 --max_new_tokens 64 --tokenizer=gpt2 --eos-token=2",
        "prog --token-file=/run/a --use-auth-token=true --token-budget=auto",
        "prog http://host:8000/a@b ssh://git@host/repo hf_hub_download_with_retries",
        "env TOKENIZERS_PARALLELISM=false PWD=/a prog --keys=3 --monkey=b"})
    EXPECT_EQ(Credentials().masked_line(command), command);
  for (const char* message : {"/etc/passwd: Permission denied", "secrets: No such file",
                              "unexpected token: end of input", "unknown key: name"})
    EXPECT_EQ(Credentials().masked(message), message);
}

TEST(Credentials, AValueIsMaskedWhereverAProgramPrintsIt) {
  Credentials credentials;
  credentials.learn_variable("HF_TOKEN", "s3cr3t-value");
  credentials.learn_variable("DATABASE_URL", "mysql://me:hunter2@host");
  credentials.learn_variable("SSH_PRIVATE_KEY", "line-number-one\nline-number-two");
  credentials.learn_command({"prog", "--api-key=y"});
  const Cases cases = {{"401 for <s3cr3t-value>", "401 for <***>"},
                       {"hunter2hunter2 failed", "*** failed"},
                       {R"('line-number-one\nline-number-two')", R"('***\n***')"},
                       {"y is my key", "*** is my key"},
                       {"password: other\n", "password: ***\n"},
                       {"['prog', '--token', 'other']", "['prog', '--token', '***']"}};
  for (const auto& [output, expected] : cases)
    EXPECT_EQ(credentials.masked_output(output), expected);
  EXPECT_EQ(credentials.masked_output("a s3cr3t-value b", 7), "*** b");
}

TEST(Credentials, AnyTextIsReadAndKeepsNoLearnedValue) {
  const std::vector<std::string> pieces = {"token", "--", "=",  ":", "://",     "@",     "/", " ",
                                           "'",     "\"", "\n", "a", "hunter2", "Basic", "\\"};
  std::mt19937 random(1);
  Credentials credentials;
  credentials.learn_variable("PASSWORD", "hunter2");
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text;
    for (auto left = random() % 12; left > 0; --left) text += pieces[random() % pieces.size()];
    EXPECT_THAT(credentials.masked_output(text) + credentials.masked_line(text),
                testing::Not(testing::HasSubstr("hunter2")));
    EXPECT_THAT(split_words(join_words({text, "b"})), testing::ElementsAre(text, "b"));
  }
}

}  // namespace
}  // namespace graphbench
