cmake_minimum_required(VERSION 3.20)
project(micromouse_desktop NONE)

find_package(ament_cmake REQUIRED)
ament_package()
