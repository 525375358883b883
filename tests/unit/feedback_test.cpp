// The profiles that interpreters record.
#include "hotglass/engine/feedback.hpp"

#include <gmock/gmock.h>

namespace hotglass::frontend {
namespace {

using testing::ElementsAre;

TEST(BranchProfile, SaturatesInsteadOfWrapping) {
  BranchProfile<std::uint8_t> profile;
  EXPECT_EQ(profile.getProbability(), ir::BranchProbability::Unknown);
  for (int i = 0; i < 256; ++i) profile.record(true);
  EXPECT_EQ(profile.getProbability(), ir::BranchProbability::Always);
  for (int i = 0; i < 85; ++i) profile.record(false);
  EXPECT_EQ(profile.getProbability(), ir::BranchProbability{75});
}

TEST(ValueProfile, KeepsOnlyASingleRepresentableValue) {
  const auto getOnlyValue = [](std::initializer_list<std::uint64_t> values) {
    ValueProfile<std::uint8_t> profile;
    for (const std::uint64_t value : values) profile.record(value);
    return profile.getOnlyValue();
  };
  EXPECT_EQ(getOnlyValue({}), std::nullopt);
  EXPECT_EQ(getOnlyValue({0, 0}), 0);
  EXPECT_EQ(getOnlyValue({253}), 253);
  EXPECT_EQ(getOnlyValue({254}), std::nullopt);
  EXPECT_EQ(getOnlyValue({256 + 3}), std::nullopt);
  EXPECT_EQ(getOnlyValue({3, 4, 3}), std::nullopt);
}

TEST(TypeProfile, KeepsOnlyASingleType) {
  enum class Type : std::uint8_t { First, Last = 15 };
  TypeProfile<Type> profile;
  EXPECT_EQ(profile.getOnlyType(), std::nullopt);
  profile.record(Type::Last);
  EXPECT_EQ(profile.getOnlyType(), Type::Last);
  profile.record(Type::First);
  EXPECT_EQ(profile.getOnlyType(), std::nullopt);
}

TEST(TargetProfile, GoesFromMonomorphicToMegamorphic) {
  enum class Target : std::uint32_t {};
  TargetTable<Target> table;
  TargetProfile site;
  EXPECT_THAT(table.getTargets(site), ElementsAre());
  table.record(site, Target{0});
  EXPECT_THAT(table.getTargets(site), ElementsAre(Target{0}));
  for (const Target target : {Target{5}, Target{0}, Target{2}}) table.record(site, target);
  EXPECT_THAT(table.getTargets(site), ElementsAre(Target{0}, Target{5}, Target{2}));

  for (std::uint32_t i = 0; i < table.kMaxTargets; ++i) table.record(site, Target{i});
  EXPECT_FALSE(site.isMegamorphic());
  table.record(site, Target{1000});
  EXPECT_TRUE(site.isMegamorphic());
  EXPECT_THAT(table.getTargets(site), ElementsAre());
}

}  // namespace
}  // namespace hotglass::frontend
