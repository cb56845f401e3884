// Checks that a statement throws, and that the message names the cause.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "warpsmith/error.h"

namespace warpsmith::test {

template <class Exception>
testing::AssertionResult throws_with(const std::function<void()>& statement, const std::string& words) {
  try {
    statement();
  } catch (const Exception& error) {
    if (std::string(error.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace warpsmith::test

#define EXPECT_REFUSED(words, ...) \
  EXPECT_TRUE(::warpsmith::test::throws_with<::warpsmith::InvalidInput>([&] { __VA_ARGS__; }, words))
