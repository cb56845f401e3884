#include "emit/trace/table.h"

#include <algorithm>

#include "base/fail.h"
#include "emit/trace/tracer.h"

namespace warpsmith::emit {
namespace {

/// A GPU's indices have 32 bits.
constexpr std::size_t most_elements = std::size_t{1} << 32;

template <class Number>
Number element_at(const Table& table, const Word& index) {
  const std::size_t inside = std::min(index.value(), table.size() - 1);
  if (table.paged()) return static_cast<Number>(table.paged()->at(inside));
  return static_cast<const Number*>(table.storage().get())[inside];
}

template <class Result>
Result gather(const Table& table, const Word& index, Type type) {
  Tracer& tracer = Tracer::current();
  const auto [address, last] = tracer.table_nodes(table);
  return tracer.make<Result>(
      {Op::gather, type, {address, last, tracer.node(index)}, table.paged() != nullptr});
}

}  // namespace

template <class Number>
Table::Table(std::vector<Number> values, Element element) : size_(values.size()), element_(element) {
  if (values.empty()) fail<InternalError>("a table cannot be empty");
  const auto owner = std::make_shared<const std::vector<Number>>(std::move(values));
  storage_ = std::shared_ptr<const void>(owner, owner->data());
}

Table::Table(std::vector<float> values) : Table(std::move(values), Element::f32) {}
Table::Table(std::vector<double> values) : Table(std::move(values), Element::f64) {}
Table::Table(std::vector<std::int64_t> values) : Table(std::move(values), Element::i64) {}

Table::Table(const std::shared_ptr<const PagedFloats>& values)
    : storage_(values, values->data()), size_(values->size()), element_(Element::f32), paged_(values.get()) {
  if (size_ > most_elements) fail<Unsupported>("the grids of one job have more than 2^32 values");
}

std::span<const std::byte> Table::bytes() const {
  if (paged_) paged_->load_all();
  return {static_cast<const std::byte*>(storage_.get()), size_ * (element_ == Element::f32 ? 4 : 8)};
}

Real Table::real(const Word& index) const {
  if (element_ == Element::i64) fail<InternalError>("a table of integers was read as reals");
  const bool single = element_ == Element::f32;
  if (index.is_varying()) return gather<Real>(*this, index, single ? Type::f32 : Type::f64);
  return Real::uniform(single ? element_at<float>(*this, index) : element_at<double>(*this, index));
}

std::array<Real, 2> Table::pair(const Word& index) const {
  // The code generator knows this pattern.
  const Word first = index << 1;
  return {real(first), real(first + 1)};
}

Word Table::word(const Word& index) const {
  if (element_ != Element::i64) fail<InternalError>("a table of reals was read as integers");
  if (index.is_varying()) return gather<Word>(*this, index, Type::word);
  return Word::uniform(element_at<std::int64_t>(*this, index));
}

}  // namespace warpsmith::emit
