# Other projects get copies of these, below streamhub/ and naming each other so. Our common/ and client/ then never
# meet theirs.
set(public_headers
  client/client.hpp
  client/encryption_key.hpp
  client/options.hpp
  common/check.hpp
  common/result.hpp
  common/text.hpp
  common/time.hpp
  libcluster/plugin/streamhub_cluster.h
  libfilter/event/event.hpp
  libfilter/event/event_batch.hpp
  libfilter/event/json.hpp
  libfilter/event/marking.hpp
  libfilter/event/name_set.hpp
  libfilter/event/value.hpp
  libfilter/library.hpp
  libfilter/limits.hpp
  libfilter/matches.hpp
  libfilter/plugin/plugin_library.hpp
  libfilter/plugin/streamhub_filter.h)
set(public_include_folder ${PROJECT_BINARY_DIR}/include)

foreach(header IN LISTS public_headers)
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  string(REPLACE "#include \"" "#include \"streamhub/" text "${text}")
  file(CONFIGURE OUTPUT ${public_include_folder}/streamhub/${header} CONTENT "@text@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endforeach()
