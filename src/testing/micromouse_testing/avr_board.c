// An ATmega328P in simavr, with the little that Python is too slow for: bytes and encoder edges.

#include <avr_adc.h>
#include <avr_ioport.h>
#include <avr_uart.h>
#include <sim_avr.h>
#include <stdlib.h>
#include <string.h>

#define QUEUE 4096

typedef struct Board Board;

typedef struct {
  int pin_a, pin_b, is_xor;
  int counts, target;
  avr_cycle_count_t interval;
  Board *board;
} Encoder;

struct Board {
  avr_t *avr;
  Encoder encoders[2];
  int emitters[8], dark[8], lit[8];  // of each analogue input: a pin or -1, and millivolts
  uint8_t in[QUEUE], out[QUEUE];
  unsigned in_first, in_end, out_size, byte_cycles;
  avr_ioport_external_t driven[3];  // the pins of ports B, C and D that an encoder holds
};

static int port_of(int pin) { return pin < 8 ? 2 : pin < 14 ? 0 : 1; }
static int bit_in_port(int pin) { return pin < 8 ? pin : (pin - 8) % 6; }

// simavr has to be told that the pin is held from outside, or its pull-up would raise it.
static void drive_pin(Board *board, int pin, int high) {
  avr_ioport_external_t *driven = &board->driven[port_of(pin)];
  int name = 'B' + port_of(pin), bit = bit_in_port(pin);
  driven->mask |= 1 << bit;
  driven->value = (driven->value & ~(1 << bit)) | high << bit;
  avr_ioctl(board->avr, AVR_IOCTL_IOPORT_SET_EXTERNAL(name), driven);
  avr_raise_irq(avr_io_getirq(board->avr, AVR_IOCTL_IOPORT_GETIRQ(name), bit), high);
}

static int bit_of(avr_t *avr, int pin, int register_of_b) {
  return avr->data[register_of_b + 3 * port_of(pin)] >> bit_in_port(pin) & 1;
}

// The share of the time for which a pin is driven high, in 255ths; -1 if it is an input.
int level(Board *board, int pin) {
  static const int timers[][4] = {  // pin, its control register and bit, its compare register
      {3, 0xB0, 5, 0xB4}, {5, 0x44, 5, 0x48},  {6, 0x44, 7, 0x47},
      {9, 0x80, 7, 0x88}, {10, 0x80, 5, 0x8A}, {11, 0xB0, 7, 0xB3}};
  avr_t *avr = board->avr;
  if (!bit_of(avr, pin, 0x24)) return -1;
  for (int i = 0; i < 6; i++) {
    if (timers[i][0] == pin && avr->data[timers[i][1]] >> timers[i][2] & 1) {
      return avr->data[timers[i][3]];
    }
  }
  return 255 * bit_of(avr, pin, 0x25);
}

static void show(Encoder *encoder) {
  int a = encoder->counts >> 1 & 1, b = (encoder->counts + 1) >> 1 & 1;  // B leads, counting up
  drive_pin(encoder->board, encoder->pin_b, b);
  drive_pin(encoder->board, encoder->pin_a, encoder->is_xor ? a ^ b : a);
}

static avr_cycle_count_t next_edge(avr_t *avr, avr_cycle_count_t when, void *param) {
  Encoder *encoder = param;
  encoder->counts += encoder->target > encoder->counts ? 1 : -1;
  show(encoder);
  return encoder->counts == encoder->target ? 0 : when + encoder->interval;
}

static avr_cycle_count_t next_byte(avr_t *avr, avr_cycle_count_t when, void *param) {
  Board *board = param;
  avr_irq_t *input = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT);
  avr_raise_irq(input, board->in[board->in_first++ % QUEUE]);
  return board->in_first == board->in_end ? 0 : when + board->byte_cycles;
}

static void on_byte(avr_irq_t *irq, uint32_t value, void *param) {
  Board *board = param;
  if (board->out_size < QUEUE) board->out[board->out_size++] = value;
}

static void on_conversion(avr_irq_t *irq, uint32_t value, void *param) {
  Board *board = param;
  for (int i = 0; i < 8; i++) {
    int is_lit = board->emitters[i] >= 0 && level(board, board->emitters[i]) > 0;
    avr_irq_t *input = avr_io_getirq(board->avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_ADC0 + i);
    avr_raise_irq(input, is_lit ? board->lit[i] : board->dark[i]);
  }
}

Board *new_board(const uint8_t *program, int size, int baud) {
  Board *board = calloc(1, sizeof(Board));
  avr_t *avr = board->avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr->frequency = 16000000;
  avr->vcc = avr->avcc = avr->aref = 5000;
  avr_loadcode(avr, (uint8_t *)program, size, 0);
  uint32_t no_flags = 0;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &no_flags);
  avr_irq_t *output = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT);
  avr_irq_register_notify(output, on_byte, board);
  avr_irq_t *trigger = avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER);
  avr_irq_register_notify(trigger, on_conversion, board);
  board->byte_cycles = 11 * avr->frequency / baud;  // simavr's own byte has eleven bits
  return board;
}

void set_encoder(Board *board, int side, int pin_a, int pin_b, int is_xor) {
  board->encoders[side] = (Encoder){pin_a, pin_b, is_xor, .board = board};
  show(&board->encoders[side]);
}

void set_input(Board *board, int input, int emitter, int dark, int lit) {
  board->emitters[input] = emitter;
  board->dark[input] = dark;
  board->lit[input] = lit;
}

void put_bytes(Board *board, const uint8_t *bytes, int size) {
  if (board->in_first == board->in_end) {
    avr_cycle_timer_register(board->avr, board->byte_cycles, next_byte, board);
  }
  for (int i = 0; i < size; i++) board->in[board->in_end++ % QUEUE] = bytes[i];
}

int take_bytes(Board *board, uint8_t *bytes) {
  int size = board->out_size;
  memcpy(bytes, board->out, size);
  board->out_size = 0;
  return size;
}

// Run until that cycle, with the encoders going evenly to those counts. False if it has crashed.
int run(Board *board, uint64_t end, int left, int right) {
  avr_t *avr = board->avr;
  for (int side = 0; side < 2; side++) {
    Encoder *encoder = &board->encoders[side];
    avr_cycle_timer_cancel(avr, next_edge, encoder);
    encoder->target = side ? right : left;
    if (encoder->target != encoder->counts) {
      encoder->interval = (end - avr->cycle) / abs(encoder->target - encoder->counts);
      avr_cycle_timer_register(avr, encoder->interval / 2, next_edge, encoder);
    }
  }
  while (avr->cycle < end) {
    if (avr_run(avr) != cpu_Running) return 0;
  }
  return 1;
}
