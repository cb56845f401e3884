// Any bytes are either refused as invalid or unsupported, or make a pipeline that runs in both directions.
// Sources: projections/math/*.cpp projections/step/*.cpp projections/pipeline/*.cpp projections/datum/*.cpp
// Sources: projections/families/*/*.cpp
// Sources: projections/grids/[!c]*.cpp emit/trace/*.cpp emit/math/*.cpp base/[fp]*.cpp
// Libraries: -ltiff -ltbb
// Seeds: test/fuzz/pipeline_seeds
#include <cstdint>

#include "projections/pipeline/pipeline.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpsmith;
  using namespace warpsmith::projections;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // A name with a slash could be that of any file on the machine.
  if (text.find('/') != std::string_view::npos) return -1;
  try {
    const Pipeline pipeline = plan_pipeline(text);
    Point point = {0.2, 0.9, 100, 2020, false};
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      for (const Stage& stage : pipeline.stages_for(direction)) stage.apply(point);
    }
  } catch (const InvalidInput&) {
    return 0;
  } catch (const Unsupported&) {
    return 0;
  }
  return 0;
}
