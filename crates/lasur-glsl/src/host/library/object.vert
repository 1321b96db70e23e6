// A fragment shader may take fewer components of any of these.
varying vec3 vNormal, vWorldNormal, vViewPosition, vBitangent, v_normal;
varying vec4 vPosition, vWorldPosition, vTangent, vColor, v_position, v_tangent, v_color;
varying mat3 v_tangentToWorld;

void main() {
    // three.js
    vPosition = vec4(position, 1.);
    vWorldPosition = modelMatrix * vPosition;
    vec4 seen = modelViewMatrix * vPosition;
    vViewPosition = -seen.xyz;
    vNormal = normalMatrix * normal;
    vWorldNormal = mat3(modelMatrix) * normal;
    vTangent = vec4(normalMatrix * tangent.xyz, tangent.w);
    vBitangent = cross(vNormal, vTangent.xyz) * tangent.w;
    vColor = lasur_Colour;
    gl_Position = projectionMatrix * seen;

    // glslViewer
    v_position = vWorldPosition;
    v_normal = vWorldNormal;
    v_tangent = vec4(mat3(modelMatrix) * tangent.xyz, tangent.w);
    v_tangentToWorld = mat3(v_tangent.xyz, cross(v_normal, v_tangent.xyz) * tangent.w, v_normal);
    v_color = lasur_Colour;
}
