streamhub_module(libfilter
  PUBLIC streamhub::common
  PRIVATE hwy::hwy simdjson::simdjson PkgConfig::utf8proc ${CMAKE_DL_LIBS})
