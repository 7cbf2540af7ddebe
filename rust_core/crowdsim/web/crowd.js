// The agents. Each model is drawn once for all who share it, and posed on the GPU from a texture of joint matrices.
import * as THREE from "three";
import { between, count, groupOf, modeAt, shot } from "shot";

const WIDTH = 2048;
/** The pixels that a body must span for its finer mesh, and the fewest that it is drawn at. */
const [FINE_FROM, LEAST] = [56, 7];
/** Over more frames than this, blending two poses would only shrink the limbs. */
const BLEND_WITHIN = 3;
const INSTANCE = ["place", "turn", "pose", "tint"];

const DECLARATIONS = `
  uniform highp sampler2D bones, paints;
  attribute vec4 joints, weights, ${INSTANCE};
  attribute float part;
  varying vec3 vPaint;
  vec4 texel(highp sampler2D table, float at) {
    return texelFetch(table, ivec2(int(at) % ${WIDTH}, int(at) / ${WIDTH}), 0);
  }
  vec3 posed(vec4 point) {
    vec3 sum = vec3(0);
    for (int i = 0; i < 4; i++) for (int row = 0; row < 3 && weights[i] > 0.0; row++) {
      float at = 3.0 * joints[i] + float(row);
      sum[row] += weights[i] * dot(point, mix(texel(bones, pose.x + at), texel(bones, pose.y + at), pose.z));
    }
    return sum + 2.0 * cross(turn.xyz, cross(turn.xyz, sum) + turn.w * sum);
  }`;

function table(values) {
  const height = Math.max(1, Math.ceil(values.length / 4 / WIDTH));
  const texels = new Float32Array(4 * WIDTH * height);
  texels.set(values);
  const value = new THREE.DataTexture(texels, WIDTH, height, THREE.RGBAFormat, THREE.FloatType);
  value.needsUpdate = true;
  return { value };
}

const uniforms = { bones: table(shot.bones), paints: table(shot.paints) };

function skinned(material) {
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, uniforms);
    shader.vertexShader = (DECLARATIONS + "\n" + shader.vertexShader)
      .replace("#include <beginnormal_vertex>", "vec3 objectNormal = posed(vec4(normal, 0));")
      .replace("#include <begin_vertex>", `
        vec3 transformed = place.xyz + place.w * posed(vec4(position, 1));
        vPaint = mix(pow(texel(paints, pose.w + part).rgb, vec3(2.2)), tint.rgb, tint.a);`);
    shader.fragmentShader = ("varying vec3 vPaint;\n" + shader.fragmentShader)
      .replace("#include <color_fragment>", "diffuseColor.rgb = vPaint;");
  };
  return material;
}

const cloth = skinned(new THREE.MeshLambertMaterial({ side: THREE.DoubleSide }));
const shadow = skinned(new THREE.MeshDepthMaterial({ depthPacking: THREE.RGBADepthPacking }));

function batch(skin, most) {
  const geometry = new THREE.InstancedBufferGeometry().setIndex([...skin.triangles]);
  for (const [name, size] of Object.entries({ position: 3, normal: 3, joints: 4, weights: 4, part: 1 })) {
    geometry.setAttribute(name, new THREE.BufferAttribute(skin[name], size));
  }
  const buffer = new THREE.InstancedInterleavedBuffer(new Float32Array(16 * most), 16).setUsage(THREE.DynamicDrawUsage);
  INSTANCE.forEach((name, index) => geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(buffer, 4, 4 * index)));
  const mesh = new THREE.Mesh(geometry, cloth);
  return Object.assign(mesh, { buffer, customDepthMaterial: shadow, castShadow: true, frustumCulled: false });
}

const wearers = shot.models.map(() => 0);
shot.modelOf.forEach((model) => wearers[model]++);
const batches = shot.models.map((skins, model) => skins.map((skin) => batch(skin, wearers[model])));
export const crowd = new THREE.Group().add(...batches.flat());

/** By id: where each agent was last drawn, and how large, which is 0 for the absent. */
export const drawn = groupOf.map(() => ({ place: new THREE.Vector3(), size: 0 }));

/** Each way of colouring gives names and colours, and the one that an agent has. */
export const colourings = {
  team: { keys: shot.teams, of: (id) => groupOf[id].team },
  mode: { keys: shot.modeKeys, of: (_, mode) => mode },
};
// Modes take colours as they first appear, so that the few of one shot are far apart.
const HUES = ["#2c62d6", "#e03a2a", "#f2c81f", "#9a48d0", "#19c2d6", "#f58220", "#f078b4", "#f4f4f0", "#0b7a4b", "#7c5232"];
let hue = 0;
for (const mode of new Set(shot.modes)) {
  const key = shot.modeKeys[mode];
  if (key) key.colour = key.fallen ? "#4a4a4e" : HUES[hue++ % HUES.length];
}
for (const key of [...shot.teams, ...shot.modeKeys]) key.linear = new THREE.Color(key.colour);

const turn = new THREE.Quaternion();

/** `focal` is the pixels across a metre that is a metre from the `eye`. */
export function poseCrowd(time, colouring, eye, focal) {
  const { keys, of } = colourings[colouring] ?? colourings.team;
  for (const mesh of crowd.children) mesh.geometry.instanceCount = 0;
  for (const [id, agent] of drawn.entries()) {
    const mode = modeAt(time.from, id);
    const part = between(shot, count, id, time, agent.place, turn);
    agent.size = 0;
    if (mode < 0) continue;
    const pixels = (focal * shot.sizes[id]) / eye.distanceTo(agent.place);
    const boost = THREE.MathUtils.clamp(LEAST / pixels, 1, 4);
    agent.size = shot.sizes[id] * boost;

    const { geometry, buffer } = batches[shot.modelOf[id]][Number(pixels > FINE_FROM)];
    const [array, at] = [buffer.array, 16 * geometry.instanceCount++];
    agent.place.toArray(array, at);
    array[at + 3] = shot.scales[id] * boost;
    turn.toArray(array, at + 4);
    const page = (sample) => shot.pageStarts[shot.pages[sample * count + id]];
    const blend = modeAt(time.to, id) < 0 ? 0 : time.span > BLEND_WITHIN ? Math.round(part) : part;
    array.set([page(time.from), page(time.to), blend, shot.paintStarts[id]], at + 8);
    keys[of(id, mode)].linear.toArray(array, at + 12);
    // A body takes on more of its colour as it gets smaller. Soldiers already wear their team's.
    const least = colouring === "team" && groupOf[id].uniformed ? 0 : 0.8;
    array[at + 15] = colouring === "costume" ? 0 : THREE.MathUtils.clamp(1 - pixels / 50, least, 0.85);
  }
  for (const mesh of crowd.children) mesh.buffer.needsUpdate = mesh.visible = mesh.geometry.instanceCount > 0;
}

/** The middle of an agent's body. */
export function middleOf(id) {
  const middle = drawn[id].place.clone();
  middle.y += groupOf[id].walks ? 0.5 * shot.sizes[id] : 0;
  return middle;
}

/** The id of the agent that a ray hits first, or else passes within `slack` radians of. */
export function pick(ray, slack, time) {
  let [best, least] = [null, Infinity];
  for (const [id, { place, size }] of drawn.entries()) {
    if (!size) continue;
    const stands = groupOf[id].walks && !shot.modeKeys[modeAt(time.from, id)].fallen;
    const top = place.clone().setY(place.y + (stands ? 0.9 : 0.01) * size);
    const distance = ray.origin.distanceTo(place);
    // For a ray right through it, rounding may give a square below 0.
    const miss = Math.sqrt(Math.abs(ray.distanceSqToSegment(place, top))) - (stands ? 0.16 : 0.5) * size;
    const rank = miss < 0 ? -1 / distance : miss / distance;
    if (rank < slack && rank < least) [best, least] = [id, rank];
  }
  return best;
}
