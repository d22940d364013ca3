#include "wrapper/report/KernelJson.h"

#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr std::pair<StringLiteral, uint32_t Resources::*> resourceFields[] = {
    {"vgprs", &Resources::vgprs},
    {"agprs", &Resources::agprs},
    {"sgprs", &Resources::sgprs},
    {"vgprSpills", &Resources::vgprSpills},
    {"sgprSpills", &Resources::sgprSpills},
    {"scratchBytes", &Resources::scratchBytes},
    {"ldsBytes", &Resources::ldsBytes},
    {"argumentBytes", &Resources::argumentBytes},
    {"wavefrontSize", &Resources::wavefrontSize},
    {"maxWorkgroupSize", &Resources::maxWorkgroupSize},
};

void writeOccupancy(json::OStream &json, const Occupancy &occupancy) {
  json.attribute("waves", occupancy.waves);
  json.attribute("maxWaves", occupancy.maxWaves);
  json.attribute("limitedBy", json::Array(occupancy.limitedBy()));
  json.attributeObject("limits", [&] {
    for (const Occupancy::Limit &limit : occupancy.limits)
      json.attribute(limit.resource, limit.waves);
  });
}

bool readCount(const json::Value &object, StringLiteral key, uint32_t &count, json::Path path) {
  uint64_t number = 0;
  if (json::ObjectMapper fields(object, path); !fields || !fields.map(key, number))
    return false;
  count = std::min<uint64_t>(number, UINT32_MAX);
  return true;
}

bool readResources(const json::Value &object, Resources &resources, json::Path path) {
  for (const auto &[key, member] : resourceFields)
    if (!readCount(object, key, resources.*member, path))
      return false;
  return json::ObjectMapper(object, path).map("dynamicStack", resources.dynamicStack);
}

bool readOccupancy(const json::Value &object, Occupancy &occupancy, json::Path path,
                   UniqueStringSaver &words) {
  std::vector<std::string> limitedBy;
  std::map<std::string, uint64_t> limits;
  json::ObjectMapper fields(object, path);
  if (!readCount(object, "waves", occupancy.waves, path) ||
      !readCount(object, "maxWaves", occupancy.maxWaves, path) ||
      !fields.map("limitedBy", limitedBy) || !fields.map("limits", limits))
    return false;
  // The keys of an object have no order, but those that are printed are in the list too.
  for (const std::string &resource : limitedBy) {
    occupancy.limits.push_back({words.save(resource), occupancy.waves});
    limits.erase(resource);
  }
  for (const auto &[resource, waves] : limits)
    occupancy.limits.push_back({words.save(resource), unsigned(waves)});
  return true;
}

} // namespace

void writeKernelFields(json::OStream &json, const KernelDescription &kernel) {
  writeBriefKernelFields(json, kernel);
  json.attribute("readableName", jsonText(KernelName(kernel.name).readable()));
}

void writeBriefKernelFields(json::OStream &json, const KernelDescription &kernel) {
  auto when = [](bool isKnown, json::Value value) { return isKnown ? std::move(value) : nullptr; };
  json.attribute("name", jsonText(kernel.name));
  json.attribute("shortName", jsonText(kernel.shortName));
  json.attribute("mode", jsonTextOrNull(kernel.mode));
  json.attribute("codeBytes", when(kernel.codeBytes != 0, kernel.codeBytes));
  Resources resources = kernel.resources.value_or(Resources());
  for (const auto &[key, member] : resourceFields)
    json.attribute(key, when(kernel.resources.has_value(), resources.*member));
  json.attribute("dynamicStack", when(kernel.resources.has_value(), resources.dynamicStack));
  json.attribute("vgprsIncludeAgprs", when(kernel.resources.has_value(), kernel.vgprsIncludeAgprs));
  if (kernel.occupancy)
    json.attributeObject("occupancy", [&] { writeOccupancy(json, *kernel.occupancy); });
  else
    json.attribute("occupancy", nullptr);
}

std::optional<KernelDescription> readKernelFields(const json::Value &object, json::Path path,
                                                  UniqueStringSaver &words) {
  KernelDescription kernel;
  std::optional<std::string> mode;
  std::optional<uint64_t> codeBytes;
  std::optional<bool> vgprsIncludeAgprs;
  json::ObjectMapper fields(object, path);
  if (!fields || !fields.map("name", kernel.name) || !fields.map("mode", mode) ||
      !fields.map("codeBytes", codeBytes) || !fields.map("vgprsIncludeAgprs", vgprsIncludeAgprs))
    return std::nullopt;
  kernel.mode = words.save(mode.value_or(""));
  kernel.codeBytes = codeBytes.value_or(0);
  kernel.vgprsIncludeAgprs = vgprsIncludeAgprs.value_or(false);
  auto stated = [&](StringRef key) {
    const json::Value *value = object.getAsObject()->get(key);
    return value && !value->getAsNull() ? value : nullptr;
  };
  if (stated("vgprs") && !readResources(object, kernel.resources.emplace(), path))
    return std::nullopt;
  if (const json::Value *occupancy = stated("occupancy");
      occupancy && !readOccupancy(*occupancy, kernel.occupancy.emplace(Occupancy()),
                                  path.field("occupancy"), words))
    return std::nullopt;
  return kernel;
}

} // namespace offlink::wrapper
