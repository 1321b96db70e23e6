struct lasur_Channel { sampler2D sampler; vec3 size; float time; int loaded; };

const lasur_Channel iCh0 = lasur_Channel(iChannel0, iChannelResolution[0], iChannelTime[0], 1);
const lasur_Channel iCh1 = lasur_Channel(iChannel1, iChannelResolution[1], iChannelTime[1], 1);
const lasur_Channel iCh2 = lasur_Channel(iChannel2, iChannelResolution[2], iChannelTime[2], 1);
const lasur_Channel iCh3 = lasur_Channel(iChannel3, iChannelResolution[3], iChannelTime[3], 1);
