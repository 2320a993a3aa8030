# cmake -S examples/cmake -B build && cmake --build build && build/game build/models/house.cmf
cmake_minimum_required(VERSION 3.21)
project(game C)

find_package(CMF 0.1 REQUIRED)

add_executable(game game.c)
target_link_libraries(game PRIVATE CMF::cmf_static)
cmf_add_models(game MODELS models/house.obj FLAGS --pack)
