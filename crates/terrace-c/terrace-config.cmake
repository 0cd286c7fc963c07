# Offers terrace::terrace, the shared library if that is installed, and terrace::static.
get_filename_component(terrace_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

function(terrace_import name kind file)
  if(NOT TARGET ${name} AND EXISTS "${terrace_prefix}/lib/${file}")
    add_library(${name} ${kind} IMPORTED)
    set_target_properties(${name} PROPERTIES
      IMPORTED_LOCATION "${terrace_prefix}/lib/${file}"
      IMPORTED_NO_SONAME TRUE
      INTERFACE_INCLUDE_DIRECTORIES "${terrace_prefix}/include"
      INTERFACE_LINK_LIBRARIES "m;dl;pthread")
  endif()
endfunction()

terrace_import(terrace::terrace SHARED libterrace.so)
terrace_import(terrace::terrace STATIC libterrace.a)
terrace_import(terrace::static STATIC libterrace.a)
