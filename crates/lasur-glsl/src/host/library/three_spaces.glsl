// three.js's names for the conversions between linear light and sRGB.
#include <lasur/srgb>

vec4 sRGBTransferOETF(vec4 light) { return vec4(toSrgb(clamp(light.rgb, 0., 1.)), light.a); }
vec4 sRGBTransferEOTF(vec4 colour) { return vec4(toLinear(clamp(colour.rgb, 0., 1.)), colour.a); }
vec4 linearToOutputTexel(vec4 light) { return sRGBTransferOETF(light); }
