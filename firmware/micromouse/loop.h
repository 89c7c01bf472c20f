// One wheel's speed loop: feed-forward from a model of the motor, and PID on the travel it has lost.
//
// Time is in ticks. Power is a share of full power, and speed a share of what full power gives.
// A motor with its load then obeys
//
//     power = (1 - friction) speed + friction sign(speed) + inertia d(speed)/dt
#pragma once

#include "messages.h"

const float CRAWL = 0.002;  // below this speed, the push against friction eases off

inline float clampTo(float value, float most) { return constrain(value, -most, most); }

class WheelLoop {
 public:
  uint16_t disobeyed = 0;  // ticks in a row

  // With the loop open, it only keeps up with the wheel, so as to take over smoothly.
  void coast(const Gains &gains, int16_t counts) {
    speed += gains.filter * (counts * gains.perCount - speed);
    reference = expected = speed;
    behind = integral = disobeyed = 0;
  }

  // From the counts of the last tick and the speed wanted, the power for the next.
  float drive(const Gains &gains, int16_t counts, float command) {
    float moved = counts * gains.perCount;
    // Counts are coarse, so the speed is filtered. The reference is too, or it would seem to lead.
    speed += gains.filter * (moved - speed);
    expected += gains.filter * (reference - expected);
    behind = clampTo(behind + reference - moved, gains.mostBehind);
    float error = expected - speed;
    // A weak motor falls behind too, but is not far off its speed.
    bool isOff = fabsf(behind) >= gains.mostBehind && fabsf(error) >= 0.75f * fabsf(expected);
    disobeyed = isOff ? disobeyed + 1 : 0;

    float change = clampTo(gains.smoothing * (command - reference), gains.mostChange);
    reference += change;
    float power = reference * (1 - gains.friction) + gains.inertia * change;
    power += gains.friction * clampTo(reference * (1 / CRAWL), 1);
    power += gains.kp * behind + gains.kd * error + integral;
    if (fabsf(power) < 1) integral += gains.ki * behind;
    return power;
  }

  bool isMoving() const { return fabsf(reference) > CRAWL; }

  uint8_t fault() const {
    return fabsf(speed) <= 0.25f * fabsf(expected) + CRAWL ? STALLED : RUNAWAY;
  }

 private:
  float reference = 0, expected = 0, speed = 0, behind = 0, integral = 0;
};
