// The firmware of a micromouse: it keeps the wheels to their speeds and reads the sensors.
//
// Flash it as it is. The host sends it pins and gains from the robot's description, and makes every
// decision. Each tick the board sends a sample, and the host answers with a horizon: speeds for the
// next moments, ending at rest. If no answer comes, the board goes on by the last horizon.
//
// The I²C chips and Wi-Fi need libraries, and WITH_LIBRARIES defined: see docs/bring-up.md.

#include "board.h"
#include "horizon.h"
#include "loop.h"
#include "messages.h"
#include "sensors.h"
#include "serial_link.h"
#include "wheel.h"
#include "wifi_link.h"

const int32_t SETTLING = 60000;  // µs after a horizon's end, for which the loops hold the wheels

Settings settings;
bool hasSettings = false;
bool hostIsOnWifi = false;

SerialLink serialLink;
WifiLink wifiLink;
Horizon horizon;
Wheel wheels[2];
WheelLoop loops[2];
Sensors sensors;

uint32_t period = 4000;  // µs
uint32_t tickBegan = 0;  // µs
uint32_t tick = 0;
uint32_t heard = 0;  // the newest stamp that was obeyed
int32_t settling = 0;
uint8_t wheelFaults = 0;

void countEncoders() {
  wheels[0].count();
  wheels[1].count();
}

void cutMotors() {
  wheels[0].setPower(0);
  wheels[1].setPower(0);
}

void reply(bool onWifi, Kind kind, const void *body, uint8_t size) {
  Message message;
  message.kind = kind;
  message.stamp = tick;
  memcpy(message.body, body, size);
  if (onWifi) {
    wifiLink.send(message, HEADER_SIZE + size);
  } else {
    serialLink.send(message, HEADER_SIZE + size);
  }
}

// No pin is touched until all are known to be sound, and the motors' come last.
Verdict setUp(const uint8_t *body, uint8_t size) {
  if (hasSettings) {
    cutMotors();
    wheels[0].end();
    wheels[1].end();
  }
  hasSettings = false;
  memcpy(&settings, body, size);
  uint8_t sensorCount = (size - offsetof(Settings, sensors)) / sizeof(SensorPins);
  Verdict verdict = checkPins(settings, sensorCount, wifiLink.isPaired());
  if (verdict.problem == Problem::None) verdict = sensors.begin(settings, sensorCount);
  if (verdict.problem != Problem::None) return verdict;

  for (uint8_t side = 0; side < 2; side++) {
    wheels[side].begin(settings.wheels[side], settings.xorEncoders);
    loops[side] = WheelLoop();
  }
  if (settings.enable != NO_PIN) setOutput(settings.enable, HIGH);
  horizon = Horizon();
  settling = wheelFaults = 0;
  period = settings.period;
  tickBegan = micros();
  hasSettings = true;
  return verdict;
}

void obey(const Message &message, uint8_t length, bool onWifi) {
  if (length < HEADER_SIZE) return;
  uint8_t size = length - HEADER_SIZE;
  // A message that was held up was meant for a robot that is no longer there.
  bool isInOrder = heard <= message.stamp && message.stamp <= tick;
  bool isFresh = isInOrder && hasSettings && tick - message.stamp <= settings.patience;

  if (message.kind == Kind::Hello) {
    Identity identity = {VERSION, hasSettings, {}, {}};
    wifiLink.identify(identity);
    reply(onWifi, Kind::Identity, &identity, sizeof identity);
  } else if (message.kind == Kind::Network) {
    if (onWifi || size != sizeof(Network) || settling > 0) return;
    Verdict verdict = {wifiLink.pair(message.body), 0};
    reply(onWifi, Kind::Verdict, &verdict, sizeof verdict);
  } else if (message.kind == Kind::Settings) {
    if (!isInOrder || size < offsetof(Settings, sensors) || size > sizeof(Settings)) return;
    heard = message.stamp;
    hostIsOnWifi = onWifi;
    if (onWifi) wifiLink.keepSender();
    Verdict verdict = setUp(message.body, size);
    reply(onWifi, Kind::Verdict, &verdict, sizeof verdict);
  } else if (isFresh && onWifi == hostIsOnWifi && message.kind <= Kind::Powers) {
    if (onWifi && message.stamp > heard) wifiLink.keepSender();
    heard = message.stamp;
    if (message.kind == Kind::Ping || !horizon.take(message, size, tick + 1)) return;
    if (horizon.isRest()) wheelFaults = 0;  // a fault holds the motors off until it is told to stop
  }
}

// The serial line's buffer fills in about a millisecond, so this is called all through a tick.
void keepReading() { serialLink.read(); }

void driveWheels(uint8_t ticks) {
  int16_t counts[2] = {wheels[0].newCounts(), wheels[1].newCounts()};
  float commands[2];
  bool isRunning = horizon.commandsAt(tick, commands);
  bool isSlowing = settling > 0 && (loops[0].isMoving() || loops[1].isMoving());
  if (isRunning || isSlowing) {
    settling = SETTLING;
  } else if (settling > 0) {
    settling -= period;
  }
  bool isOff = wheelFaults || settling <= 0;
  float perVolt = 1 / max(sensors.battery(), 0.5f);

  for (uint8_t side = 0; side < 2; side++) {
    keepReading();
    WheelLoop &loop = loops[side];
    float power = isOff ? 0 : commands[side];
    for (uint8_t left = ticks; left > 0; left--) {  // more than one only if a tick was overrun
      int16_t share = counts[side] / left;
      counts[side] -= share;
      if (isOff || (isRunning && horizon.isOfPowers)) {
        loop.coast(settings.gains, share);
      } else {
        power = loop.drive(settings.gains, share, commands[side]);
      }
    }
    wheels[side].setPower(clampTo(clampTo(power, 1) * perVolt, 1));
    if (loop.disobeyed >= settings.faultTicks) wheelFaults |= loop.fault() << side;
  }
  if (wheelFaults) cutMotors();
}

uint16_t ticksSince(uint32_t then) { return tick - then < 0xFFFF ? tick - then : 0xFFFF; }

void report(uint8_t ticks) {
  Sample sample;
  uint8_t size = sensors.read(sample, ticks, keepReading);
  sample.sinceHeard = ticksSince(heard);
  sample.sinceStamp = ticksSince(horizon.stamp);
  sample.sinceBegun = ticksSince(horizon.began);
  sample.counts[0] = wheels[0].total;
  sample.counts[1] = wheels[1].total;
  sample.faults |= wheelFaults;
  reply(hostIsOnWifi, Kind::Sample, &sample, size);
}

void setup() {
  beginBoard();
  serialLink.begin();
  wifiLink.begin();
}

void loop() {
  if (uint8_t length = serialLink.receive()) obey(serialLink.message, length, false);
  if (uint8_t length = wifiLink.receive()) obey(wifiLink.message(), length, true);
  uint8_t ticks = 0;
  for (; micros() - tickBegan >= period && ticks < 255; ticks++) tickBegan += period;
  tick += ticks;
  if (ticks && hasSettings) {
    driveWheels(ticks);
    report(ticks);
  }
}
