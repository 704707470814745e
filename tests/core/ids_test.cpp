#include "core/id_array.hpp"
#include "core/units.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

template <class Array, class Index>
constexpr bool can_index = requires(Array array, Index index) {
  array[index];
};
template <class A, class B>
constexpr bool can_add = requires(A a, B b) {
  a + b;
};

static_assert(can_index<IdArray<CellId, int>, CellId> && !can_index<IdArray<CellId, int>, UeId> &&
              !can_index<IdArray<CellId, int>, int>);
static_assert(!std::is_constructible_v<UeSlot, UeId> && !std::equality_comparable_with<UeId, CellId>);
static_assert(can_add<Dbm, Decibel> && !can_add<Dbm, Dbm> && !std::is_convertible_v<Dbm, Decibel> &&
              !std::is_convertible_v<double, Dbm>);

TEST(IdTable, HasARowForEachIdAndCopiesAreIndependent) {
  IdTable<UeId, int> table{3, 2, 7};
  table[UeId{1}][1] = 5;
  const IdTable<UeId, int> copy = table;
  table[UeId{2}][0] = 9;
  EXPECT_THAT(copy[UeId{1}], ::testing::ElementsAre(7, 5));
  EXPECT_THAT(copy[UeId{2}], ::testing::ElementsAre(7, 7));
  EXPECT_EQ(&table[UeId{1}].back() + 1, table[UeId{2}].data());
}

#ifndef NDEBUG
TEST(ContractsDeathTest, AnIdBeyondItsArrayStopsADebugBuild) {
  const IdArray<CellId, int> cells{2};
  EXPECT_DEATH(std::ignore = cells[CellId{2}], "id < size");
}
#endif

}  // namespace
}  // namespace ltemimo::testing
