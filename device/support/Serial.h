// A compact binary form for the records that are cached, hashed or sent to another machine.
// A record lists its members once, in `fields`, for both directions.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/LEB128.h"

#include <array>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace offlink::device {

template <class T>
concept Scalar = std::is_integral_v<T> || std::is_enum_v<T>;

class RecordWriter {
public:
  template <class... Ts> void operator()(const Ts &...values) { (write(values), ...); }
  std::string take() { return std::move(bytes); }

private:
  template <Scalar T> void write(T value) {
    std::array<uint8_t, 10> digits;
    bytes.append(reinterpret_cast<const char *>(digits.data()),
                 llvm::encodeULEB128(static_cast<uint64_t>(value), digits.data()));
  }
  void write(const std::string &text) {
    write(text.size());
    bytes += text;
  }
  template <class T> void write(const std::vector<T> &items) {
    write(items.size());
    for (const T &item : items)
      write(item);
  }
  template <class T>
    requires requires(const T &record, RecordWriter &writer) { T::fields(record, writer); }
  void write(const T &record) {
    T::fields(record, *this);
  }

  std::string bytes;
};

class RecordReader {
public:
  explicit RecordReader(llvm::StringRef bytes) : rest(bytes) {}
  template <class... Ts> void operator()(Ts &...values) { (read(values), ...); }
  bool readExactly() const { return !problem && rest.empty(); }

private:
  template <Scalar T> void read(T &value) {
    unsigned length = 0;
    value = static_cast<T>(
        problem ? 0 : llvm::decodeULEB128(rest.bytes_begin(), &length, rest.bytes_end(), &problem));
    rest = rest.substr(length);
  }
  size_t readCount() {
    size_t count = 0;
    read(count);
    if (count > rest.size())
      problem = "truncated";
    return problem ? 0 : count;
  }
  void read(std::string &text) {
    size_t size = readCount();
    text = rest.take_front(size);
    rest = rest.drop_front(size);
  }
  template <class T> void read(std::vector<T> &items) {
    items.resize(readCount());
    for (T &item : items)
      read(item);
  }
  template <class T>
    requires requires(T &record, RecordReader &reader) { T::fields(record, reader); }
  void read(T &record) {
    T::fields(record, *this);
  }

  llvm::StringRef rest;
  const char *problem = nullptr;
};

template <class... Ts> std::string serialize(const Ts &...values) {
  RecordWriter writer;
  writer(values...);
  return writer.take();
}

template <class T> std::optional<T> deserialize(llvm::StringRef bytes) {
  T record{};
  RecordReader reader(bytes);
  reader(record);
  return reader.readExactly() ? std::optional<T>(std::move(record)) : std::nullopt;
}

} // namespace offlink::device
