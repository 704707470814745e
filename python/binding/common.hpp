#pragma once

// The private module ltemimo._core. It passes plain values, and the package's Python gives them types and documents.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <ltemimo/ltemimo.hpp>
#include <thread>

namespace ltemimo::python {

namespace nb = nanobind;

template <class T>
using Input = nb::ndarray<const T, nb::c_contig, nb::device::cpu>;

/// A NumPy array that takes the values over. Without a shape, it has one axis.
template <class T>
nb::object to_array(std::vector<T> values, std::vector<std::size_t> shape = {}) {
  if (shape.empty()) shape = {values.size()};
  auto* owned = new std::vector<T>{std::move(values)};
  const nb::capsule owner{owned, [](void* kept) noexcept { delete static_cast<std::vector<T>*>(kept); }};
  return nb::cast(nb::ndarray<nb::numpy, T>{owned->data(), shape.size(), shape.data(), owner});
}

/// Of `get(row)` for each row.
template <class Rows, class Get>
nb::object column_of(const Rows& rows, const Get& get) {
  std::vector<std::decay_t<std::invoke_result_t<Get, decltype(*rows.begin())>>> values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.push_back(std::invoke(get, row));
  return to_array(std::move(values));
}

/// A Python object that any thread may copy or let go of. To use it, a thread must hold the GIL.
class Shared {
 public:
  explicit Shared(nb::handle object)
      : object_{new nb::object{nb::borrow(object)}, [](nb::object* kept) {
                  const nb::gil_scoped_acquire gil;
                  delete kept;
                }} {}

  const nb::object& operator*() const { return *object_; }

 private:
  std::shared_ptr<nb::object> object_;
};

/// For a thread that has released the GIL. @throws nb::python_error after Ctrl-C.
inline void answer_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error{};
}

/// Does that now and then, since taking the GIL can cost as much as many steps.
class SignalWatch {
 public:
  void operator()() {
    if (Clock::now() - looked_ < std::chrono::milliseconds{100}) return;
    answer_signals();
    looked_ = Clock::now();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point looked_ = Clock::now();
};

/// A batch as Python holds it: its own, or for the length of one call a study's.
class BatchHandle {
 public:
  explicit BatchHandle(SimulationBatch own)
      : own_{std::make_unique<SimulationBatch>(std::move(own))}, batch_{own_.get()} {}
  explicit BatchHandle(SimulationBatch* lent) : batch_{lent} {}

  void give_back() { batch_ = nullptr; }

  /// These need the GIL. The second calls `use(batch)` without it.
  [[nodiscard]] SimulationBatch& get() const {
    if (batch_ == nullptr) throw Error{"This simulation was a study's, and only lent to its steering function."};
    if (user_ != std::thread::id{} && user_ != std::this_thread::get_id())
      throw Error{"Another thread is using this simulation."};
    return *batch_;
  }
  template <class Use>
  auto without_gil(const Use& use) {
    SimulationBatch& batch = get();
    const Claim claim{user_, std::exchange(user_, std::this_thread::get_id())};
    const nb::gil_scoped_release released;
    return use(batch);
  }

 private:
  struct Claim {
    std::thread::id& user;
    std::thread::id before;
    ~Claim() { user = before; }
  };

  std::unique_ptr<SimulationBatch> own_;
  SimulationBatch* batch_;
  std::thread::id user_;
};

[[nodiscard]] Direction direction_called(const std::string& name);
/// From what `_Hooks.raw` in options.py makes.
[[nodiscard]] SimulationOptions options_from(const nb::dict& raw);
/// See `choose_best_users`.
[[nodiscard]] nb::object best_users(const Input<float>& bits, const Input<std::int32_t>& cell,
                                    const Input<double>& scores, int cells, int users, int units);

void bind_simulation(nb::module_& module);
void bind_study(nb::module_& module);

}  // namespace ltemimo::python
