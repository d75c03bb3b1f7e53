La enfermera vieja juega despacio.
Una abuela pierde el plato en un parque.
Una niña nueva lee en una escuela.
El hermano pequeño vende una manzana negra temprano.
La abuela descansa con el soldado.
El vecino canta en el mercado pequeño.
Él descansa aquí.
La amiga compra la taza limpia con el niño.
Él come con una maestra.
El gato encuentra la pelota.
La niña descansa y baila en una cocina.
Una abuela pinta el libro aquí.
El panadero viejo trae la mesa sucia con un panadero viejo.
La maestra alta canta y espera con el panadero.
Ella pinta un coche en un parque.
La alumna alta trae un sombrero con la amiga pequeña.
El niño alto trae la carta vieja.
La hermana espera en un pueblo nuevo.
La amiga vende una silla aquí.
La amiga vieja toma la ventana.
El niño compra el mapa aquí.
La alumna ve la manzana amarilla con la reina.
Él encuentra el libro negro.
La hermana pequeña juega y canta en la cocina.
Ella quiere el libro ahora.
Ella ve un libro viejo aquí.
Ella necesita un coche sucio temprano.
El niño trae la ventana.
Él toma un abrigo en la casa.
El granjero nuevo baila en la cocina.
El médico viejo toma la camisa.
Él quiere la ventana.
Una abuela nueva lava la llave en el campo.
La amiga pierde la llave hoy.
Una enfermera corre aquí.
Un granjero espera y trabaja con una alumna.
La abuela vende el libro amarillo despacio.
El niño alto juega.
Él pierde la carta negra en el campo.
Él encuentra una llave en el campo pequeño.
La abuela alta trae la puerta.
Un cocinero descansa con la abuela vieja.
El perro trabaja en la escuela.
Una hermana toma la camisa.
El cocinero pequeño toma la puerta ahora.
Él quiere la mesa vieja con una enfermera pequeña.
El vecino necesita un plato viejo en el campo.
El panadero pequeño necesita el plato.
El médico canta con la amiga.
Un médico viejo come hoy.
El perro alto trae el coche.
El niño viejo lee.
Ella vende una ventana aquí.
El granjero juega y espera en la casa pequeña.
Un perro pinta una silla con el gato.
La niña duerme y descansa aquí.
Ella vende una taza limpia temprano.
Un granjero alto trae una taza limpia con una reina.
El niño toma un abrigo despacio.
El granjero pequeño canta en un mercado pequeño.
Ella descansa en la tienda pequeña.
Una abuela trabaja con el médico.
El médico duerme.
La enfermera vende la camisa.
La abuela pierde el sombrero.
La enfermera baila y espera.
La maestra guarda el abrigo bonito con la enfermera vieja.
El hermano viejo vende un libro en el campo.
La amiga lava la ventana bonita en la cocina pequeña.
Un soldado compra una puerta blanca en un pueblo pequeño.
Ella espera ahora.
Un granjero necesita una manzana con un soldado.
La niña encuentra un mapa hoy.
Un vecino juega y trabaja.
Un vecino baila y trabaja en la cocina.
El vecino nuevo vende la puerta en la escuela.
Un soldado ve una ventana amarilla hoy.
Una niña compra la llave sucia.
El niño alto guarda un coche en la tienda pequeña.
Una reina toma una carta limpia temprano.
El niño trabaja en un campo.
La abuela vende la manzana limpia aquí.
Ella vende la ventana temprano.
Un perro nuevo guarda la ventana bien.
El perro compra una taza.
Él corre y canta temprano.
El granjero corre bien.
Él guarda el coche blanco hoy.
Él necesita la pelota ahora.
El vecino pequeño juega en el pueblo.
Una alumna trae un sombrero sucio en la cocina.
La alumna pequeña descansa con el panadero viejo.
Un panadero pequeño guarda una puerta bien.
La abuela encuentra el abrigo en un parque viejo.
El médico quiere la carta.
Ella vende la ventana nueva en la escuela pequeña.
Ella trabaja en la tienda.
El soldado viejo encuentra el sombrero.
Una hermana nueva trae el abrigo temprano.
La maestra alta espera y descansa.
El médico descansa ahora.
La hermana alta trae la ventana vieja.
Ella lee y baila con el gato.
Él come y lee en el mercado pequeño.
Un médico alto espera con el panadero pequeño.
Un gato necesita una carta con el médico viejo.
El cocinero lava la llave en un campo pequeño.
El hermano alto descansa despacio.
Un perro pinta la puerta nueva.
Ella pierde la llave.
Un niño nuevo necesita una llave en la tienda nueva.
Una amiga compra una carta aquí.
El gato baila despacio.
El perro lava la carta sucia.
El panadero viejo juega.
Él trae la pelota en la escuela.
El hermano pequeño compra un coche nuevo hoy.
Él come en la escuela.
La hermana duerme hoy.
El perro pierde la pelota sucia en la cocina pequeña.
Un hermano viejo pinta un mapa con una hermana pequeña.
Un médico juega en la cocina.
El panadero toma la llave ahora.
Una amiga trabaja y descansa despacio.
La alumna trae una mesa temprano.
La enfermera nueva guarda un plato en el mercado nuevo.
La hermana vieja necesita la pelota temprano.
La amiga compra un sombrero pequeño en la cocina nueva.
Él come.
La enfermera vende el plato negro temprano.
Un perro pierde el libro.
Un vecino alto pinta una ventana pequeña en una cocina.
Una alumna trae el plato con una amiga vieja.
Una hermana canta y lee con el panadero.
Él pinta un sombrero hoy.
Un vecino baila en el campo.
Un panadero baila y lee ahora.
El panadero necesita un mapa en el mercado.
El médico compra la taza vieja en una tienda.
La abuela vieja toma una camisa sucia bien.
La maestra toma una mesa bonita en una cocina vieja.
El vecino vende la silla pequeña en la escuela vieja.
Ella baila y duerme con una enfermera vieja.
Ella canta en una casa.
Un vecino alto pierde la mesa en el parque.
Él corre y come en un pueblo pequeño.
Un médico pequeño vende la manzana ahora.
Un cocinero trabaja y espera en la escuela.
Una enfermera alta toma el plato bien.
El panadero corre.
La maestra alta pierde la carta nueva en un campo nuevo.
Un niño canta y duerme hoy.
La maestra alta vende la llave en el parque.
Un cocinero duerme y baila en la escuela.
Él trabaja en una escuela vieja.
Ella encuentra un coche.
Un vecino pequeño corre y trabaja en un campo pequeño.
El médico nuevo vende un sombrero amarillo.
Una niña alta canta y juega con un perro.
El médico encuentra la pelota bien.
La amiga canta en un pueblo.
La enfermera nueva pinta una mesa.
Un perro guarda el plato en un pueblo pequeño.
La amiga pequeña espera en una tienda.
Una niña encuentra la puerta sucia con una hermana vieja.
La hermana nueva espera en el parque.
Él lava una silla con una reina pequeña.
El vecino come en la escuela vieja.
El médico pinta el sombrero amarillo.
Un cocinero pequeño baila en una tienda.
El gato pequeño compra la ventana negra temprano.
La maestra lee y espera.
La enfermera nueva pinta la manzana vieja.
La hermana vieja trabaja en el pueblo.
Un granjero nuevo lava el mapa ahora.
Ella baila ahora.
El soldado alto quiere el mapa con una maestra pequeña.
La hermana vende la pelota con un niño.
El gato quiere una ventana bonita en un campo.
Una maestra alta guarda el coche viejo en el pueblo viejo.
Una hermana baila y come en la cocina.
Él necesita la mesa aquí.
Ella lava una silla.
La amiga alta baila bien.
El vecino alto juega con el panadero.
El gato guarda un abrigo blanco en la cocina.
La reina canta.
Él quiere el plato despacio.
Ella canta y come en el pueblo viejo.
La enfermera come ahora.
Una abuela vieja pierde la carta hoy.
Él quiere la taza con la abuela.
Ella pinta el abrigo en la escuela.
La maestra duerme en un campo.
Un perro baila.
El hermano corre en el campo.
Una niña canta con la hermana.
La abuela espera en el pueblo viejo.
Ella guarda la manzana limpia.
El médico alto lava una camisa limpia en el mercado pequeño.
Una alumna alta espera en la escuela vieja.
La maestra pequeña corre y duerme en una casa nueva.
Una niña trabaja con el médico viejo.
Una hermana descansa en un campo viejo.
Una alumna alta compra un libro en la escuela pequeña.
Él guarda el abrigo nuevo con un niño pequeño.
La abuela corre y baila en la cocina nueva.
Una hermana baila en una escuela pequeña.
El niño viejo baila.
Un soldado nuevo pierde un plato.
Un hermano pequeño come y canta despacio.
El soldado lava el sombrero en la cocina pequeña.
La amiga pequeña corre en un parque pequeño.
El cocinero pequeño lee y corre con una abuela pequeña.
Un cocinero duerme ahora.
Él ve el abrigo viejo.
Una amiga espera aquí.
El panadero alto duerme y corre despacio.
El vecino pinta la llave.
La abuela necesita la llave.
El granjero guarda un libro con una amiga.
La enfermera vieja canta y come en una escuela nueva.
Ella necesita una llave.
El cocinero pequeño guarda una camisa amarilla despacio.
El niño baila con el niño.
Un cocinero pinta la manzana limpia en la casa vieja.
Ella quiere el abrigo negro hoy.
Un niño descansa en una escuela.
El gato ve el mapa sucio.
Él duerme hoy.
La amiga alta trae una manzana amarilla con la alumna vieja.
La hermana nueva compra el abrigo en el pueblo nuevo.
Una hermana pequeña pinta la pelota.
La niña espera y corre temprano.
Ella pierde el coche en el pueblo.
Él trabaja en la cocina.
Un vecino viejo toma la carta.
El gato trabaja.
Ella pierde una manzana negra en el campo.
Una amiga baila y juega.
Un granjero alto corre aquí.
Ella toma la mesa.
La enfermera alta guarda la ventana temprano.
Un soldado pierde la camisa en una escuela.
Una amiga vieja pierde una taza en una casa vieja.
El gato viejo lee en el campo nuevo.
La amiga trae una ventana despacio.
Una maestra baila con la maestra vieja.
El cocinero encuentra la mesa.
Un cocinero corre con el niño viejo.
La enfermera guarda la ventana limpia en la escuela.
Un panadero pequeño come en la casa.
Ella vende una pelota.
El vecino toma una silla.
El niño nuevo guarda el abrigo amarillo temprano.
La reina corre y espera ahora.
Una enfermera quiere el libro amarillo despacio.
Una abuela lava la silla pequeña.
El médico viejo descansa hoy.
Él juega en la escuela pequeña.
Ella pierde una camisa.
La enfermera nueva lee en el mercado.
El cocinero alto toma la llave amarilla en el pueblo pequeño.
El hermano alto toma el plato.
El médico canta y descansa con la reina vieja.
La enfermera nueva trae la carta bonita bien.
La amiga nueva compra la camisa.
Ella lee hoy.
El cocinero viejo quiere un sombrero aquí.
El vecino trabaja.
Ella necesita la taza en la tienda vieja.
Él trae un sombrero en el pueblo pequeño.
La reina compra la llave limpia.
El gato trabaja en la tienda.
Una hermana come y duerme.
Él compra la manzana blanca.
El panadero viejo trae una puerta en la escuela pequeña.
Ella lee bien.
Un granjero trae la manzana negra en la casa pequeña.
Una abuela descansa y corre con una maestra.
La abuela juega.
La alumna necesita una manzana amarilla.
La maestra quiere el sombrero hoy.
Él duerme bien.
La enfermera baila en el parque.
Él pierde una pelota en el campo.
El médico nuevo trae la mesa temprano.
Una alumna lee en una cocina nueva.
El gato viejo pierde una silla ahora.
La abuela vieja pierde un coche negro con la maestra.
El niño encuentra el plato en la escuela.
Un perro duerme.
Un médico descansa ahora.
La enfermera pequeña descansa ahora.
Una reina pequeña pinta la puerta en la tienda.
La amiga baila.
El hermano toma el sombrero con el granjero.
La reina alta baila en el pueblo.
Un soldado come y juega ahora.
La amiga alta guarda el mapa con el granjero viejo.
