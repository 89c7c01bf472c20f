// Messages over Wi-Fi: one to a UDP datagram, signed with a key that was given over the cable.
//
// The signature is an HMAC of the message and of a nonce that is drawn at each start. With the
// stamps, that makes a recording of earlier messages useless.
#pragma once

#include "messages.h"

#if defined(WITH_LIBRARIES) && (defined(ARDUINO_ARCH_ESP32) || defined(PICO_CYW43_SUPPORTED))

#include <Crypto.h>
#include <EEPROM.h>
#include <SHA256.h>
#include <WiFi.h>
#include <WiFiUdp.h>

class WifiLink {
 public:
  void begin() {
    EEPROM.begin(sizeof stored);
    EEPROM.get(0, stored);
    if (isPaired()) join();
  }

  bool isPaired() const { return stored.mark == MARK; }

  Problem pair(const uint8_t *network) {
    memcpy(&stored.network, network, sizeof(Network));
    stored.network.name[sizeof stored.network.name - 1] = 0;
    stored.network.password[sizeof stored.network.password - 1] = 0;
    stored.mark = MARK;
    EEPROM.put(0, stored);
    EEPROM.commit();
    WiFi.disconnect();
    join();
    return Problem::None;
  }

  void identify(Identity &identity) {
    memcpy(identity.nonce, nonce, sizeof nonce);
    if (!isPaired() || WiFi.status() != WL_CONNECTED) return;
    IPAddress address = WiFi.localIP();
    for (uint8_t i = 0; i < 4; i++) identity.address[i] = address[i];
  }

  // The length of the next `message`, or 0
  uint8_t receive() {
    int size = isPaired() ? udp.parsePacket() : 0;
    if (size <= 0) return 0;
    uint8_t *bytes = reinterpret_cast<uint8_t *>(&incoming), tag[TAG_SIZE];
    udp.read(bytes, sizeof incoming);
    while (udp.available()) udp.read();  // or the ESP32 would give no other datagram
    if (size <= TAG_SIZE || size > int(sizeof incoming)) return 0;
    size -= TAG_SIZE;
    sign(incoming, size, tag);
    if (!secure_compare(tag, bytes + size, TAG_SIZE)) return 0;
    sender = {udp.remoteIP(), udp.remotePort()};
    return size;
  }

  const Message &message() const { return incoming; }

  // Samples are to go to whoever sent the last message.
  void keepSender() { host = sender; }

  void send(Message &outgoing, uint8_t size) {
    uint8_t *bytes = reinterpret_cast<uint8_t *>(&outgoing);
    sign(outgoing, size, bytes + size);
    const Peer &peer = outgoing.kind == Kind::Sample ? host : sender;
    udp.beginPacket(peer.address, peer.port);
    udp.write(bytes, size + TAG_SIZE);
    udp.endPacket();
  }

 private:
  static const uint32_t MARK = 0x6D6F7573;
  static const uint16_t PORT = 4210;
  static const uint8_t TAG_SIZE = 8;
  struct Peer {
    IPAddress address;
    uint16_t port;
  } sender, host;
  struct {
    uint32_t mark;
    Network network;
  } stored;
  uint32_t nonce[2];
  Message incoming;
  WiFiUDP udp;

  // A radio that saves power holds datagrams back for a tenth of a second.
  void join() {
    WiFi.mode(WIFI_STA);
#ifdef ARDUINO_ARCH_ESP32
    WiFi.setSleep(false);
    WiFi.begin(stored.network.name, stored.network.password);
    for (uint32_t &part : nonce) part = esp_random();  // which is random only with the radio on
#else
    WiFi.beginNoBlock(stored.network.name, stored.network.password);
    WiFi.noLowPowerMode();
    for (uint32_t &part : nonce) part = rp2040.hwrand32();
#endif
    udp.begin(PORT);
  }

  void sign(const Message &message, uint8_t size, uint8_t *tag) {
    const uint32_t unknown[2] = {};  // to the host, until it has been greeted
    bool greets = message.kind == Kind::Hello || message.kind == Kind::Identity;
    SHA256 hash;
    hash.resetHMAC(stored.network.key, sizeof stored.network.key);
    hash.update(greets ? unknown : nonce, sizeof nonce);
    hash.update(&message, size);
    hash.finalizeHMAC(stored.network.key, sizeof stored.network.key, tag, TAG_SIZE);
  }
};

#else

struct WifiLink {
  void begin() {}
  bool isPaired() const { return false; }
  Problem pair(const uint8_t *) { return Problem::NoWifi; }
  void identify(Identity &) {}
  uint8_t receive() { return 0; }
  Message message() const { return {}; }
  void keepSender() {}
  void send(Message &, uint8_t) {}
};

#endif
