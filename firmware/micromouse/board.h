// All that differs between an ATmega328P, an ESP32 and an RP2040, and what each pin can do.
#pragma once

#include <Arduino.h>

#include "messages.h"

#ifdef WITH_LIBRARIES
#include <Wire.h>
#endif

void countEncoders();

#if defined(__AVR_ATmega328P__)

inline bool isInput(uint8_t pin) { return pin >= 2 && pin < NUM_DIGITAL_PINS; }
inline bool isOutput(uint8_t pin) { return isInput(pin); }
inline bool hasPwm(uint8_t pin) { return digitalPinHasPWM(pin); }
inline bool isAnalogue(uint8_t pin, bool) { return pin < NUM_ANALOG_INPUTS; }
inline uint8_t digitalNumber(uint8_t analoguePin) { return A0 + analoguePin; }
inline bool isSda(uint8_t pin) { return pin == SDA; }
inline bool isScl(uint8_t pin) { return pin == SCL; }

inline void beginBoard() {
  // PWM at 31 kHz, except on pins 5 and 6, whose timer keeps the time
  TCCR1B = (TCCR1B & ~7) | 1;
  TCCR2B = (TCCR2B & ~7) | 1;
  ADCSRA = (ADCSRA & ~7) | 5;  // a conversion in 26 µs, and not 104
}

inline void beginPwm(uint8_t pin) { pinMode(pin, OUTPUT); }
inline void writePwm(uint8_t pin, uint8_t duty) { analogWrite(pin, duty); }

// Only two pins have interrupts of their own, but every pin has that of its port.
inline void watchPin(uint8_t pin, bool on) {
  bitWrite(*digitalPinToPCMSK(pin), digitalPinToPCMSKbit(pin), on);
  bitSet(PCICR, digitalPinToPCICRbit(pin));
}
ISR(PCINT0_vect) { countEncoders(); }
ISR(PCINT1_vect, ISR_ALIASOF(PCINT0_vect));
ISR(PCINT2_vect, ISR_ALIASOF(PCINT0_vect));

// digitalRead takes 4 µs here, which is too long for ten thousand counts a second.
class FastInput {
 public:
  void begin(uint8_t pin) {
    pinMode(pin, INPUT_PULLUP);
    port = portInputRegister(digitalPinToPort(pin));
    mask = digitalPinToBitMask(pin);
  }
  bool read() const { return *port & mask; }

 private:
  volatile uint8_t *port;
  uint8_t mask;
};

#ifdef WITH_LIBRARIES
inline void beginI2c(uint8_t, uint8_t) {
  Wire.begin();
  Wire.setWireTimeout(2000, true);  // a bus that hangs must not leave the motors running
}
#endif

#else

#if defined(ARDUINO_ARCH_ESP32)

#include <driver/gpio.h>

inline bool isInput(uint8_t pin) {
#ifdef CONFIG_IDF_TARGET_ESP32
  if (pin >= 6 && pin <= 11) return false;  // the flash
#endif
  return pin < SOC_GPIO_PIN_COUNT && GPIO_IS_VALID_GPIO(pin) && pin != TX && pin != RX;
}
inline bool isOutput(uint8_t pin) { return isInput(pin) && GPIO_IS_VALID_OUTPUT_GPIO(pin); }
inline bool isAnalogue(uint8_t pin, bool withWifi) {
  int channel = isInput(pin) ? digitalPinToAnalogChannel(pin) : -1;
  return channel >= 0 && !(withWifi && channel >= SOC_ADC_MAX_CHANNEL_NUM);  // the radio has ADC2
}
inline bool isSda(uint8_t pin) { return isOutput(pin); }
inline bool isScl(uint8_t pin) { return isOutput(pin); }

inline void beginBoard() { analogReadResolution(10); }
inline void beginPwm(uint8_t pin) { ledcAttach(pin, 20000, 8); }
inline void writePwm(uint8_t pin, uint8_t duty) { ledcWrite(pin, duty); }

#ifdef WITH_LIBRARIES
inline void beginI2c(uint8_t sda, uint8_t scl) {
  Wire.end();
  Wire.begin(sda, scl);
  Wire.setTimeOut(2);
}
#endif

#elif defined(ARDUINO_ARCH_RP2040)

inline bool isInput(uint8_t pin) { return pin <= 22 || (pin >= 26 && pin <= 28); }
inline bool isOutput(uint8_t pin) { return isInput(pin); }
inline bool isAnalogue(uint8_t pin, bool) { return pin >= 26 && pin <= 28; }
inline bool isSda(uint8_t pin) { return isInput(pin) && pin % 4 == 0; }
inline bool isScl(uint8_t pin) { return isInput(pin) && pin % 4 == 1; }

inline void beginBoard() { analogWriteFreq(20000); }
inline void beginPwm(uint8_t pin) { pinMode(pin, OUTPUT); }
inline void writePwm(uint8_t pin, uint8_t duty) { analogWrite(pin, duty); }

#ifdef WITH_LIBRARIES
inline void beginI2c(uint8_t sda, uint8_t scl) {
  Wire.end();
  Wire.setSDA(sda);
  Wire.setSCL(scl);
  Wire.begin();
  Wire.setTimeout(2, true);
}
#endif

#else
#error "The sketch is for an ATmega328P, an ESP32 or an RP2040"
#endif

inline bool hasPwm(uint8_t pin) { return isOutput(pin); }
inline uint8_t digitalNumber(uint8_t analoguePin) { return analoguePin; }

inline void watchPin(uint8_t pin, bool on) {
  if (on) {
    attachInterrupt(digitalPinToInterrupt(pin), countEncoders, CHANGE);
  } else {
    detachInterrupt(digitalPinToInterrupt(pin));
  }
}

class FastInput {
 public:
  void begin(uint8_t number) { pinMode(pin = number, INPUT_PULLUP); }
  bool read() const { return digitalRead(pin); }

 private:
  uint8_t pin;
};

#endif

inline void setOutput(uint8_t pin, bool level) {
  pinMode(pin, OUTPUT);
  digitalWrite(pin, level);
}

inline bool needsI2c(const Settings &settings, uint8_t sensorCount) {
  for (uint8_t i = 0; i < sensorCount; i++) {
    if (settings.sensors[i].chip != Chip::None) return true;
  }
  return settings.gyroRange != NO_PIN;
}

// Finds the first pin that cannot do what the settings ask of it.
class PinCheck {
 public:
  Verdict verdict = {Problem::None, 0};

  void require(uint8_t pin, bool (*can)(uint8_t), Problem problem = Problem::NotAPin) {
    if (pin != NO_PIN && (!can(pin) || isTaken(pin))) refuse(problem, pin);
  }
  void refuse(Problem problem, uint8_t pin) {
    if (verdict.problem == Problem::None) verdict = {problem, pin};
  }
  void take(uint8_t pin) { bitSet(taken[pin / 8], pin % 8); }
  bool isTaken(uint8_t pin) const { return bitRead(taken[pin / 8], pin % 8); }

 private:
  uint8_t taken[32] = {};
};

// The host has seen to it that no digital pin has two uses. It cannot know which are also analogue.
inline Verdict checkPins(Settings &settings, uint8_t sensorCount, bool withWifi) {
  PinCheck check;
  if (needsI2c(settings, sensorCount)) {
    if (settings.sda == NO_PIN) settings.sda = SDA, settings.scl = SCL;
    check.require(settings.sda, isSda, Problem::NotI2c);
    check.require(settings.scl, isScl, Problem::NotI2c);
    check.take(settings.sda);
    check.take(settings.scl);
  }
  const PinCheck bus = check;
  for (uint8_t i = 0; i <= sensorCount; i++) {
    uint8_t pin = i < sensorCount ? settings.sensors[i].pin : settings.battery;
    if (pin == NO_PIN) continue;
    if (!isAnalogue(pin, withWifi) || bus.isTaken(digitalNumber(pin))) {
      check.refuse(Problem::NotAnalogue, pin);
    }
    check.take(digitalNumber(pin));
  }
  for (uint8_t i = 0; i < sensorCount; i++) check.require(settings.sensors[i].switchPin, isOutput);
  check.require(settings.enable, isOutput);
  for (const WheelPins &wheel : settings.wheels) {
    check.require(wheel.encoderA, isInput);
    check.require(wheel.encoderB, isInput);
    const uint8_t outputs[] = {wheel.pwm, wheel.in1, wheel.in2};
    for (uint8_t pin : outputs) {
      check.require(pin, isOutput);
      if (pin == wheel.pwm || wheel.pwm == NO_PIN) check.require(pin, hasPwm, Problem::NoPwm);
    }
  }
  return check.verdict;
}
