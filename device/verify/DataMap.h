// Divides an image's data into objects, and says which addresses each of them holds.
#pragma once

#include "device/verify/AddressSites.h"

namespace offlink::device::verify {

struct DataObject {
  Range range;
  bool isWritable, isExported;
  llvm::ArrayRef<Relocation> pointers;
};

class DataMap {
public:
  DataMap(const Image &image, llvm::ArrayRef<FunctionCode> code);

  /// Null if `address` is not in an object that holds addresses.
  const DataObject *objectAt(uint64_t address) const;
  llvm::ArrayRef<Relocation> pointersIn(Range range) const;

  /// Only those that hold addresses, in the order of their own.
  std::vector<DataObject> objects;

private:
  const Image &image;
};

void classifySites(const Image &image, const DataMap &data, std::vector<FunctionCode> &code);

} // namespace offlink::device::verify
