/* A library for the tests to resolve, built with DWARF whatever the build type. */
#pragma once

int specimen_work(const char *text);
