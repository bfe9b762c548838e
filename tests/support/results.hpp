#pragma once

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/result.hpp"

namespace streamhub {

/// The message of a failed result, or "ok": `EXPECT_THAT(outcome(parse(text)), HasSubstr("column 3"))`.
template <typename T>
std::string outcome(const Result<T>& result) {
  return result ? "ok" : result.error().message;
}

}  // namespace streamhub

#define ASSERT_OK(...) ASSERT_EQ(::streamhub::outcome(__VA_ARGS__), "ok")
#define EXPECT_OK(...) EXPECT_EQ(::streamhub::outcome(__VA_ARGS__), "ok")
