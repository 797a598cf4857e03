export { connectionProduct } from "../resources/connections/price.ts";
export { routerProduct } from "../resources/routers/price.ts";
