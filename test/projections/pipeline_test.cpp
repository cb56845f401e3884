// The parser and the planner: syntax, limits, errors, names, and the parameters that imply stages.
#include "projections/pipeline/pipeline.h"

#include <gtest/gtest.h>
#include <proj.h>

#include <cmath>

#include "projections/body/body.h"
#include "projections/step/catalog.h"
#include "projections/step/projection.h"

namespace warpsmith::projections {
namespace {

template <class Exception>
void expect_refused(const std::string& text, const std::string& cause) {
  try {
    plan_pipeline(text);
    ADD_FAILURE() << "accepted: " << text;
  } catch (const Exception& error) {
    EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << text << ": " << error.what();
  }
}

/// "cart -helmert …", with a minus for a stage that runs backwards.
std::string outline(const std::string& text) {
  std::string result;
  for (const Stage& stage : plan_pipeline(text).stages) {
    result += (result.empty() ? "" : " ") + std::string(stage.direction == Direction::inverse ? "-" : "") +
              stage.family;
  }
  return result;
}

std::string structure(const std::string& text, Direction direction) {
  Plan plan;
  plan.candidates.push_back({plan_pipeline(text)});
  return trace_body(plan, {.direction = direction}, {}).structure();
}

TEST(Tokenize, AcceptsTheSpellingsOfProj) {
  const auto words = tokenize(" +a = 1\n b=2 , 3,\t4 +flag ++ title=\"say \"\"hi\"\" +x\" ");
  ASSERT_EQ(words.size(), 5U);
  EXPECT_EQ(words[0].value, "1");
  EXPECT_EQ(words[1].value, "2,3,4");
  EXPECT_EQ(words[2].name, "flag");
  EXPECT_FALSE(words[2].value);
  EXPECT_EQ(words[4].value, "say \"hi\" +x");
}

TEST(Angles, AgreeWithProj) {
  for (const char* text : {"12", "-12.5", "+1e1", "12d30'", "12d30'15.5\"W", "12D30S", "3d15\"", "0.25r",
                           "10N", "1E", "-5d3'2"}) {
    const auto degrees = parse_degrees(text);
    ASSERT_TRUE(degrees) << text;
    EXPECT_NEAR(static_cast<double>(*degrees), proj_todeg(proj_dmstor(text, nullptr)), 1e-13) << text;
  }
  EXPECT_EQ(static_cast<double>(*parse_degrees("12°30'")), 12.5);
  for (const char* text : {"", "N", "--1", "1d2d", "1'2d", "1x", "nan", "inf", "1e999", "1d-2", "1d2'3\"4"}) {
    EXPECT_FALSE(parse_degrees(text)) << text;
  }
}

TEST(Catalog, HasEveryEllipsoidAndMeridianOfProj) {
  for (const PJ_ELLPS* row = proj_list_ellps(); row->id; ++row) {
    StepParameters named("test", {{"ellps", row->id}});
    StepParameters spelt("test", tokenize(std::string(row->major) + " " + row->ell));
    const Ellipsoid ours = read_ellipsoid(named), theirs = read_ellipsoid(spelt);
    EXPECT_EQ(ours.a.value(), theirs.a.value()) << row->id;
    EXPECT_EQ(ours.es.value(), theirs.es.value()) << row->id;
  }
  for (const PJ_PRIME_MERIDIANS* row = proj_list_prime_meridians(); row->id; ++row) {
    StepParameters named("test", {{"pm", row->id}});
    EXPECT_NEAR(read_prime_meridian(named).value(), proj_dmstor(row->defn, nullptr), 1e-15) << row->id;
  }
}

TEST(Plan, RefusesInvalidValuesByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"+proj=merc +R=0", "+R=0"},
      {"+proj=merc +a=1 +b=2", "+b=2"},
      {"+proj=merc +a=1e7 +b=1", "+b=1"},
      {"+proj=merc +rf=298", "+rf=298"},
      {"+proj=merc +ellps=flat", "+ellps=flat"},
      {"+proj=merc +datum=mine", "+datum=mine"},
      {"+proj=merc +lat_ts=90", "+lat_ts=90"},
      {"+proj=merc +k=0", "+k=0"},
      {"+proj=merc +x_0=1m", "+x_0=1m"},
      {"+proj=merc +x_0", "+x_0 needs a value"},
      {"+proj=merc +units=cubit", "+units=cubit"},
      {"+proj=merc +to_meter=1/0", "+to_meter=1/0"},
      {"+proj=merc +pm=atlantis", "+pm=atlantis"},
      {"+proj=merc +axis=nnu", "+axis=nnu"},
      {"+proj=merc +towgs84=1,2", "+towgs84=1,2"},
      {"+proj=laea +lat_0=90.1", "+lat_0=90.1"},
      {"+proj=lcc +lat_1=30 +lat_2=-30", "+lat_1=30 and +lat_2"},
      {"+proj=lcc +lat_1=30 +lat_2=90", "+lat_2=90"},
      {"+proj=aea +lat_1=5 +lat_2=-5", "+lat_1=5 and +lat_2"},
      {"+proj=utm +zone=61", "+zone=61"},
      {"+proj=utm +zone=1.5", "+zone=1.5"},
      {"+proj=utm +zone=1 +R=1", "+R=1"},
      {"+proj=utm +zone=1 +south=maybe", "+south=maybe"},
      {"+proj=geos", "+h is required"},
      {"+proj=geos +h=1 +sweep=z", "+sweep=z"},
      {"+proj=omerc +lat_0=60 +gamma=45", "+gamma=45"},
      {"+proj=krovak +alpha=20", "+alpha=20"},
      {"+proj=unitconvert +xy_in=m +xy_out=deg", "+xy_out=deg"},
  };
  for (const auto& [text, cause] : cases) expect_refused<InvalidInput>(text, cause);
}

TEST(Plan, RefusesWhatItDoesNotKnowByName) {
  expect_refused<Unsupported>("+proj=isea", "+proj=isea");
  expect_refused<Unsupported>("+proj=utm +zone=31 +suoth", "+suoth");
  expect_refused<Unsupported>("+proj=pipeline +zone=31 +step +proj=merc", "+zone");
  expect_refused<InvalidInput>("+init=absent:4326", "+init=absent:4326");
}

TEST(Plan, RefusesMalformedPipelines) {
  expect_refused<InvalidInput>(" ", "empty");
  expect_refused<InvalidInput>("+proj=pipeline", "no +step");
  expect_refused<InvalidInput>("+proj=pipeline +step", "no +proj");
  expect_refused<InvalidInput>("+proj=merc +step +proj=noop", "+proj=pipeline");
  expect_refused<InvalidInput>("+proj=pipeline +step +proj=pipeline", "only once");
  expect_refused<InvalidInput>("+proj=merc +title=\"open", "quote");
  expect_refused<InvalidInput>("+proj=pipeline +step +proj=merc +step +proj=noop +step +proj=merc",
                               "takes radians");
}

TEST(Plan, LimitsStepsAndBytes) {
  std::string text = "+proj=pipeline";
  for (int i = 0; i < 64; ++i) text += " +step +proj=noop";
  EXPECT_EQ(plan_pipeline(text).stages.size(), 64U);
  expect_refused<InvalidInput>(text + " +step +proj=noop", "the limit is 64");
  text.resize(65536, ' ');
  EXPECT_EQ(plan_pipeline(text).stages.size(), 64U);
  expect_refused<InvalidInput>(text + " ", "64 KiB");
}

TEST(Plan, ExpandsImplicitStages) {
  EXPECT_EQ(outline("+proj=utm +zone=31 +datum=WGS84 +units=m +no_defs +type=crs"), "tmerc");
  EXPECT_EQ(outline("+proj=tmerc +datum=OSGB36 +units=ft +axis=wsu"),
            "cart -helmert -cart tmerc unitconvert axisswap");
  EXPECT_EQ(outline("+proj=pipeline +step +inv +proj=longlat +datum=GGRS87"), "-longlat cart helmert -cart");
  EXPECT_EQ(outline("+proj=merc +R=6378137 +nadgrids=@null +wktext"), "merc");
}

TEST(Plan, FindsTheUnitsOfItsEnds) {
  const Pipeline pipeline = plan_pipeline(
      "+proj=pipeline +step +proj=axisswap +order=2,1 +step +proj=unitconvert +xy_in=deg +xy_out=rad "
      "+step +proj=merc +step +proj=unitconvert +xy_in=m +xy_out=ft");
  EXPECT_EQ(pipeline.input_units, Units::degrees);
  EXPECT_EQ(pipeline.output_units, Units::projected);
  EXPECT_EQ(plan_pipeline("+proj=merc +inv").output_units, Units::radians);
  EXPECT_EQ(plan_pipeline("+proj=noop").input_units, Units::any);
}

TEST(Plan, SharesKernelsAmongParameterSets) {
  const std::vector<std::vector<std::string>> groups = {
      {"+proj=utm +zone=31", "+proj=utm +zone=1 +south +ellps=intl", "+proj=utm +zone=60", "+proj=tmerc",
       "+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy +pm=paris"},
      {"+proj=lcc +lat_1=49 +lat_2=44 +lat_0=46.5", "+proj=lcc +lat_1=-20", "+proj=lcc +lat_1=50 +lat_0=90"},
      {"+proj=aea +lat_1=29.5 +lat_2=45.5 +lat_0=23", "+proj=aea +lat_1=-18 +lat_2=-36"},
      {"+proj=stere +lat_0=90 +lat_ts=70", "+proj=ups +south", "+proj=stere +lat_0=-90 +k=0.9"},
  };
  for (const Direction direction : {Direction::forward, Direction::inverse}) {
    for (const auto& group : groups) {
      for (const std::string& text : group) {
        EXPECT_TRUE(structure(text, direction) == structure(group.front(), direction)) << text;
      }
    }
  }
}

}  // namespace
}  // namespace warpsmith::projections
