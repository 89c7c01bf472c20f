// The range sensors, the gyro and the battery.
#pragma once

#include "board.h"
#include "chips.h"
#include "messages.h"

const int16_t FULL_SCALE = 1023;
const uint8_t RISE_TIME = 50;  // µs that a phototransistor takes to answer its LED

class Sensors {
 public:
  Verdict begin(const Settings &given, uint8_t sensorCount) {
    settings = &given;
    count = sensorCount;
    for (uint8_t i = 0; i < count; i++) {
      readings[i] = {0, NEVER};
      if (given.sensors[i].switchPin != NO_PIN) setOutput(given.sensors[i].switchPin, LOW);
    }
    if (needsI2c(given, count)) {
      Verdict verdict = chips.begin(given, count);
      if (verdict.problem != Problem::None) return verdict;
    }
    readBattery();
    return {charge < 0.5f ? Problem::Flat : Problem::None, given.battery};
  }

  // Its voltage, as a multiple of the motors'
  float battery() const { return charge; }

  // Fills in the sample's part, and returns the sample's size. It calls `meanwhile` often.
  uint8_t read(Sample &sample, uint8_t ticks, void (*meanwhile)()) {
    sample.faults = 0;
    if (settings->gyroRange != NO_PIN) {
      int16_t rate = 0;
      if (!chips.readGyro(rate)) sample.faults = GYRO_SILENT;
      gyroSum += int32_t(rate) * ticks;
    }
    sample.gyroSum = gyroSum;
    readBattery();

    // All in the dark first, since one that has been lit takes a while to fade
    for (uint8_t i = 0; i < count; i++) {
      meanwhile();
      const SensorPins &pins = settings->sensors[i];
      Reading &reading = readings[i];
      int16_t millimetres;
      if (pins.chip == Chip::None) {
        reading = {int16_t(pins.switchPin == NO_PIN ? 0 : analogRead(pins.pin)), 0};
      } else if (chips.readRange(i, pins.chip, millimetres)) {
        reading = {millimetres, 0};
      } else {
        reading.age = reading.age + ticks < NEVER ? reading.age + ticks : NEVER;
      }
    }
    for (uint8_t i = 0; i < count; i++) {
      const SensorPins &pins = settings->sensors[i];
      if (pins.chip != Chip::None) continue;
      meanwhile();
      int16_t lit = readLit(pins);
      readings[i].value = lit < FULL_SCALE ? lit - readings[i].value : SATURATED;
    }
    memcpy(sample.readings, readings, count * sizeof(Reading));
    return offsetof(Sample, readings) + count * sizeof(Reading);
  }

 private:
  const Settings *settings;
  uint8_t count;
  Chips chips;
  Reading readings[MOST_SENSORS];
  uint32_t gyroSum = 0;  // a sum, so that a sample that is lost loses no turn
  float charge = 1;

  void readBattery() {
    bool isMeasured = settings->battery != NO_PIN;
    charge = isMeasured ? float(analogRead(settings->battery)) / settings->batteryCounts : 1;
  }

  // Such LEDs are driven too hard to be left on.
  static int16_t readLit(const SensorPins &pins) {
    if (pins.switchPin == NO_PIN) return analogRead(pins.pin);
    digitalWrite(pins.switchPin, HIGH);
    delayMicroseconds(RISE_TIME);
    int16_t lit = analogRead(pins.pin);
    digitalWrite(pins.switchPin, LOW);
    return lit;
  }
};
