// A wheel's pins: its motor's driver, and its quadrature encoder.
#pragma once

#include "board.h"
#include "messages.h"

class Wheel {
 public:
  uint32_t total = 0;  // counts forward, as of the last `newCounts`

  void begin(const WheelPins &wheelPins, bool xorEncoder) {
    pins = wheelPins;
    isXor = xorEncoder;
    if (pins.pwm == NO_PIN) {
      beginPwm(pins.in1);
      beginPwm(pins.in2);
    } else {
      beginPwm(pins.pwm);
      setOutput(pins.in1, LOW);
      if (pins.in2 != NO_PIN) setOutput(pins.in2, LOW);
    }
    setPower(0);
    inputA.begin(pins.encoderA);
    inputB.begin(pins.encoderB);
    lastB = inputB.read();
    lastA = inputA.read() != (isXor && lastB);
    isCounting = true;
    watchPin(pins.encoderA, true);
    watchPin(pins.encoderB, !isXor);  // A xor B changes with every count
  }

  void end() {
    isCounting = false;
    watchPin(pins.encoderA, false);
    watchPin(pins.encoderB, false);
  }

  // From an interrupt, whenever a pin of either encoder has changed
  void count() {
    if (!isCounting) return;
    bool b = inputB.read();
    bool a = inputA.read() != (isXor && b);
    if ((a == lastA) == (b == lastB)) return;  // no change, or read in the middle of one
    counted = counted + (b != lastA ? 1 : -1);
    lastA = a;
    lastB = b;
  }

  int16_t newCounts() {
    noInterrupts();
    int16_t counts = counted;
    counted = 0;
    interrupts();
    counts *= pins.encoderSign;
    total += counts;
    return counts;
  }

  // From -1 to 1. Between pulses the motor is shorted, which makes its speed linear in the power.
  void setPower(float power) {
    uint8_t duty = fabsf(power) * 255 + 0.5f;
    bool isBackward = (power < 0) != (pins.motorSign < 0);
    if (pins.pwm == NO_PIN) {
      writePwm(pins.in1, isBackward ? 255 - duty : 255);
      writePwm(pins.in2, isBackward ? 255 : 255 - duty);
      return;
    }
    digitalWrite(pins.in1, pins.in2 == NO_PIN ? isBackward : !isBackward);
    if (pins.in2 != NO_PIN) digitalWrite(pins.in2, isBackward);
    writePwm(pins.pwm, duty);
  }

 private:
  WheelPins pins;
  FastInput inputA, inputB;
  bool isXor, lastA, lastB;
  volatile bool isCounting = false;
  volatile int16_t counted = 0;
};
