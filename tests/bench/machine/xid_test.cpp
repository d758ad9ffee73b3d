#include "bench/machine/xid.h"

#include <gtest/gtest.h>

namespace graphbench {
namespace {

TEST(Xid, IsReadWithAnyPrefixAndWithOrWithoutAPid) {
  const auto full = parse_xid(
      "[ 12.5] host kernel: NVRM: Xid (PCI:0000:4f:00): 43, pid=123, name=python3, Ch 08\n");
  ASSERT_TRUE(full);
  EXPECT_EQ(full->code, 43);
  EXPECT_EQ(full->pid, 123);
  EXPECT_EQ(full->text, "NVRM: Xid (PCI:0000:4f:00): 43, pid=123, name=python3, Ch 08");

  EXPECT_EQ(
      parse_xid("NVRM: Xid (PCI:0000:4f:00): 119, pid='<unknown>', name=<unknown>").value().pid,
      std::nullopt);
  EXPECT_EQ(parse_xid("NVRM: Xid (0000:4f:00): 79, GPU has fallen off the bus").value().code, 79);
  EXPECT_EQ(
      parse_xid("NVRM: Xid (PCI:0000:4f:00 GPU-I:05 GPU-CI:00): 31, pid=9").value().pci_address,
      "0000:4f:00");
  EXPECT_FALSE(parse_xid("NVRM: GPU at PCI:0000:4f:00: GPU-1234"));
  EXPECT_FALSE(parse_xid("NVRM: Xid (PCI"));
}

TEST(Xid, AnAddressMatchesInEverySpelling) {
  EXPECT_TRUE(is_same_pci_device("0000:4f:00", "00000000:4F:00.0"));
  EXPECT_FALSE(is_same_pci_device("0000:4f:00", "0001:4F:00.0"));
  EXPECT_FALSE(is_same_pci_device("", ""));
}

}  // namespace
}  // namespace graphbench
