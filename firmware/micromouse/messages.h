// What the host and the board say to each other. hardware/sketch/messages.py is its twin, and says
// what each field means.
#pragma once

#include <Arduino.h>
#include <stddef.h>

#define PACKED_STRUCT struct __attribute__((packed))

const uint8_t VERSION = 1;
const uint8_t NO_PIN = 255;
const uint8_t MOST_SENSORS = 8;
const uint8_t MOST_KNOTS = 16;
const float FULL_KNOT = 8192;
const int16_t SATURATED = 32767;
const uint8_t NEVER = 255;

enum class Kind : uint8_t {
  Hello = 1, Settings, Ping, Speeds, Powers, Network,  // from the host
  Identity = 129, Verdict, Sample,                     // from the board
};

enum class Problem : uint8_t {
  None, NotAPin, NoPwm, NotAnalogue, NotI2c, NoLibraries, NoChip, NoGyro, Flat, NoWifi,
};

enum class Chip : uint8_t { None, Vl53l0x, Vl6180x };

const uint8_t STALLED = 1, RUNAWAY = 4, GYRO_SILENT = 16;  // the right wheel's are twice the left's

const uint8_t HEADER_SIZE = 5;
PACKED_STRUCT Message {
  Kind kind;
  uint32_t stamp;
  uint8_t body[123];  // with room for a checksum or a signature
};

PACKED_STRUCT Identity {
  uint8_t version;
  bool hasSettings;
  uint8_t nonce[8], address[4];
};

PACKED_STRUCT Verdict {
  Problem problem;
  uint8_t subject;
};

PACKED_STRUCT Network {
  char name[33], password[64];
  uint8_t key[16];
};

PACKED_STRUCT Gains {
  float perCount, smoothing, mostChange, inertia, friction, kp, ki, kd, filter, mostBehind;
};

PACKED_STRUCT WheelPins {
  uint8_t pwm, in1, in2, encoderA, encoderB;
  int8_t motorSign, encoderSign;
};

PACKED_STRUCT SensorPins {
  Chip chip;
  uint8_t pin, switchPin, period;
};

PACKED_STRUCT Settings {
  uint32_t period;
  uint16_t patience, faultTicks, batteryCounts;
  uint8_t battery, enable, sda, scl, gyroRange;
  bool xorEncoders;
  Gains gains;
  WheelPins wheels[2];
  SensorPins sensors[MOST_SENSORS];  // only as many are sent as there are
};

PACKED_STRUCT Knot {
  uint16_t ticks;
  int16_t values[2];
};

PACKED_STRUCT Reading {
  int16_t value;
  uint8_t age;
};

PACKED_STRUCT Sample {
  uint16_t sinceHeard, sinceStamp, sinceBegun;
  uint32_t counts[2], gyroSum;  // these wrap round
  uint8_t faults;
  Reading readings[MOST_SENSORS];
};
