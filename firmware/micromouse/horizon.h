// The commands that the board has in hand. They change evenly from knot to knot, and then end.
#pragma once

#include "messages.h"

class Horizon {
 public:
  uint32_t stamp = 0, began = 0;
  bool isOfPowers = false;

  bool take(const Message &message, uint8_t size, uint32_t firstTick) {
    if (size == 0 || size % sizeof(Knot) || size > sizeof knots) return false;
    memcpy(knots, message.body, size);
    count = size / sizeof(Knot);
    stamp = message.stamp;
    began = firstTick;
    isOfPowers = message.kind == Kind::Powers;
    return true;
  }

  bool isRest() const { return count == 1; }

  // False once it has run out, and the commands are then zero.
  bool commandsAt(uint32_t tick, float commands[2]) const {
    uint32_t elapsed = tick - began;
    commands[0] = commands[1] = 0;
    for (uint8_t next = 1; next < count; next++) {
      const Knot &from = knots[next - 1], &to = knots[next];
      if (elapsed < from.ticks || elapsed >= to.ticks) continue;
      float share = float(uint16_t(elapsed - from.ticks)) / uint16_t(to.ticks - from.ticks);
      for (uint8_t side = 0; side < 2; side++) {
        float change = int32_t(to.values[side]) - from.values[side];
        commands[side] = (from.values[side] + share * change) * (1 / FULL_KNOT);
      }
      return true;
    }
    return false;
  }

 private:
  Knot knots[MOST_KNOTS];
  uint8_t count = 0;
};
