// The chips on the I²C bus: VL53L0X and VL6180X range sensors, and an MPU6050 gyro.
#pragma once

#include "board.h"
#include "messages.h"

#ifdef WITH_LIBRARIES

#include <MPU6050.h>
#include <VL53L0X.h>
#include <VL6180X.h>

class Chips {
 public:
  // Range sensors all wake with one address, so they are woken in turn and each given another.
  Verdict begin(const Settings &settings, uint8_t sensorCount) {
    beginI2c(settings.sda, settings.scl);
    Wire.setClock(400000);
    for (uint8_t i = 0; i < sensorCount; i++) {
      const SensorPins &pins = settings.sensors[i];
      if (pins.chip == Chip::None) continue;
      delay(WAKING);
      if (pins.switchPin != NO_PIN) pinMode(pins.switchPin, INPUT);  // it is not 5 V tolerant
      delay(WAKING);
      uint8_t address = pins.switchPin == NO_PIN ? FIRST_ADDRESS : FIRST_ADDRESS + 1 + i;
      bool answers = pins.chip == Chip::Vl53l0x ? start(far[i], address, pins.period)
                                                : start(near[i], address, pins.period);
      if (!answers) return {Problem::NoChip, i};
    }
    if (settings.gyroRange != NO_PIN && !startGyro(settings)) return {Problem::NoGyro, 0};
    return {Problem::None, 0};
  }

  // True if it has a new reading. It never waits for one.
  bool readRange(uint8_t i, Chip chip, int16_t &millimetres) {
    if (chip == Chip::Vl53l0x) {
      bool isReady = far[i].readReg(VL53L0X::RESULT_INTERRUPT_STATUS) & 7;
      if (!isReady || far[i].last_status) return false;
      millimetres = far[i].readRangeContinuousMillimeters();
      return millimetres >= 0 && !far[i].last_status;
    }
    bool isReady = (near[i].readReg(VL6180X::RESULT__INTERRUPT_STATUS_GPIO) & 7) == 4;
    if (!isReady || near[i].last_status) return false;
    uint8_t range = near[i].readRangeContinuous();
    millimetres = range == 255 ? NO_RETURN : range;
    return !near[i].last_status;
  }

  // The library's own getRotationZ would not say that the chip had failed to answer.
  bool readGyro(int16_t &rate) {
    uint8_t bytes[2];
    if (I2Cdev::readBytes(MPU6050_DEFAULT_ADDRESS, MPU6050_RA_GYRO_ZOUT_H, 2, bytes, 0) != 2) {
      return false;
    }
    rate = bytes[0] << 8 | bytes[1];
    return true;
  }

 private:
  static const uint8_t FIRST_ADDRESS = 0x29;
  static const uint8_t WAKING = 5;        // ms
  static const int16_t NO_RETURN = 8190;  // as a VL53L0X gives it
  VL53L0X far[MOST_SENSORS];
  VL6180X near[MOST_SENSORS];

  static bool start(VL53L0X &chip, uint8_t address, uint8_t period) {
    chip = VL53L0X();
    chip.setTimeout(100);
    if (!chip.init()) return false;
    chip.setAddress(address);
    chip.setMeasurementTimingBudget(1000UL * (period < 20 ? 20 : period));
    chip.setTimeout(1);
    chip.startContinuous();
    return !chip.last_status;
  }

  static bool start(VL6180X &chip, uint8_t address, uint8_t period) {
    chip = VL6180X();
    if (chip.readReg(VL6180X::IDENTIFICATION__MODEL_ID) != 0xB4) return false;
    chip.init();
    chip.configureDefault();
    chip.setAddress(address);
    period = period < 20 ? 20 : period / 10 * 10;  // it counts in tens, and needs time to read out
    chip.writeReg(VL6180X::SYSRANGE__MAX_CONVERGENCE_TIME, period < 60 ? period - 10 : 50);
    chip.setTimeout(1);
    chip.startRangeContinuous(period);
    return !chip.last_status;
  }

  bool startGyro(const Settings &settings) {
    MPU6050 gyro;
    gyro.initialize();
    gyro.setFullScaleGyroRange(settings.gyroRange);
    // Below half of the rate at which it is read
    gyro.setDLPFMode(settings.period > 5000 ? MPU6050_DLPF_BW_42 : MPU6050_DLPF_BW_98);
    delay(50);  // for it to start
    int16_t rate;
    return readGyro(rate);
  }
};

#else

struct Chips {
  Verdict begin(const Settings &, uint8_t) { return {Problem::NoLibraries, 0}; }
  bool readRange(uint8_t, Chip, int16_t &) { return false; }
  bool readGyro(int16_t &) { return false; }
};

#endif
