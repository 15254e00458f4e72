#pragma once

enum class Colour : unsigned char { yellow, pink };
