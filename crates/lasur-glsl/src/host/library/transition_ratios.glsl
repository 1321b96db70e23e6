const float _fromR = float(textureSize(from, 0).x) / float(textureSize(from, 0).y);
const float _toR = float(textureSize(to, 0).x) / float(textureSize(to, 0).y);
