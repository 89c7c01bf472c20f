// Messages on the serial line: each with a CRC-16, in a SLIP frame (RFC 1055).
#pragma once

#include "messages.h"

class SerialLink {
 public:
  Message message;

  void begin() { Serial.begin(500000); }

  // Take in what has come, up to the end of a sound message.
  void read() {
    for (int byte; !complete && (byte = Serial.read()) >= 0;) {
      if (byte == END) {
        if (length > 2 && length <= sizeof message && crc == 0) complete = length - 2;
        length = 0;
        crc = 0xFFFF;
      } else if (byte != ESCAPE && length <= sizeof message) {
        if (isEscaped) byte = byte == ESCAPED_END ? END : ESCAPE;
        if (length < sizeof message) reinterpret_cast<uint8_t *>(&message)[length] = byte;
        length++;
        crc = withByte(crc, byte);
        isEscaped = false;
        continue;
      }
      isEscaped = byte == ESCAPE;
    }
  }

  // The length of the next `message`, or 0. It stays there until the next call of either.
  uint8_t receive() {
    read();
    uint8_t found = complete;
    complete = 0;
    return found;
  }

  // If the host is not reading, the message is dropped: waiting would stop the wheels' loops.
  void send(const Message &outgoing, uint8_t size) {
    uint8_t frame[2 * (HEADER_SIZE + sizeof(Sample) + 2) + 2], used = 0;
    uint16_t sum = 0xFFFF;
    frame[used++] = END;
    for (uint8_t i = 0; i < size + 2; i++) {
      uint8_t byte = i < size ? reinterpret_cast<const uint8_t *>(&outgoing)[i] : sum >> 8;
      sum = withByte(sum, byte);  // which shifts the sum's own bytes out in turn
      if (byte == END || byte == ESCAPE) {
        frame[used++] = ESCAPE;
        byte = byte == END ? ESCAPED_END : ESCAPED_ESCAPE;
      }
      frame[used++] = byte;
    }
    frame[used++] = END;
    if (Serial.availableForWrite() >= used) Serial.write(frame, used);
  }

 private:
  static const uint8_t END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD;
  uint8_t length = 0, complete = 0;
  uint16_t crc = 0xFFFF;
  bool isEscaped = false;

  // CRC-16/CCITT, with the polynomial x^16 + x^12 + x^5 + 1
  static uint16_t withByte(uint16_t sum, uint8_t byte) {
    uint8_t top = sum >> 8 ^ byte;
    top ^= top >> 4;
    return sum << 8 ^ uint16_t(top) << 12 ^ uint16_t(top) << 5 ^ top;
  }
};
