#pragma once

#include <memory>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// A vector whose copies share their elements until one of them is changed, so that a study's variants can all have
/// the same long list.
template <class T>
class SharedVector {
 public:
  using value_type = T;

  SharedVector() = default;
  SharedVector(std::vector<T> items) : items_{std::make_shared<std::vector<T>>(std::move(items))} {}
  SharedVector(std::initializer_list<T> items) : SharedVector(std::vector<T>(items)) {}

  operator const std::vector<T>&() const { return read(); }
  [[nodiscard]] bool empty() const { return read().empty(); }
  [[nodiscard]] std::size_t size() const { return read().size(); }
  [[nodiscard]] const T* data() const { return read().data(); }
  [[nodiscard]] auto begin() const { return read().begin(); }
  [[nodiscard]] auto end() const { return read().end(); }
  [[nodiscard]] const T& operator[](std::size_t index) const { return read()[index]; }

  // These make the elements its own first.
  [[nodiscard]] std::vector<T>& edit() {
    if (items_.use_count() != 1) items_ = std::make_shared<std::vector<T>>(read());
    return *items_;
  }
  [[nodiscard]] auto begin() { return edit().begin(); }
  [[nodiscard]] auto end() { return edit().end(); }
  [[nodiscard]] T& operator[](std::size_t index) { return edit()[index]; }
  void push_back(const T& item) { edit().push_back(item); }
  template <class... Args>
  T& emplace_back(Args&&... args) {
    return edit().emplace_back(std::forward<Args>(args)...);
  }
  void reserve(std::size_t count) { edit().reserve(count); }
  void resize(std::size_t count) { edit().resize(count); }
  void clear() { items_.reset(); }

 private:
  [[nodiscard]] const std::vector<T>& read() const {
    static const std::vector<T> none;
    return items_ ? *items_ : none;
  }

  std::shared_ptr<std::vector<T>> items_;
};

}  // namespace ltemimo
#pragma GCC visibility pop
